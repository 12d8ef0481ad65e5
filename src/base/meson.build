core_sources += files(
  'diff.c',
  'error.c',
  'installation.c',
  'json.c',
  'locale.c',
  'text.c',
  'tree.c',
)
