engine_sources += files('budget.c', 'exhaustive.c', 'names.c', 'random.c', 'search.c')
