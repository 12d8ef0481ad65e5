core_sources += files(
  'error.c',
  'json.c',
  'locale.c',
  'text.c',
)
