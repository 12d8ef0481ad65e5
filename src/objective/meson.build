engine_sources += files('goal.c', 'scorer.c')
