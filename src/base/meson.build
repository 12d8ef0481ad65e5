core_sources += files(
  'diff.c',
  'error.c',
  'json.c',
  'locale.c',
  'text.c',
)
