engine_sources += files('budget.c')
