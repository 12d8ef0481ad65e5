runner_sources += files('draw.c', 'guardian.c', 'power.c', 'recorder.c', 'settings.c')
