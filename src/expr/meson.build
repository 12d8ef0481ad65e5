core_sources += files('value.c')
