engine_sources += files('parameter.c')
