app_sources += files('editor.c', 'source-page.c', 'source.c')
