app_sources += files('results-pane.c')
