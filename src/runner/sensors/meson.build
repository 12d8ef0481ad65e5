runner_sources += files('rapl.c', 'sensor.c')
