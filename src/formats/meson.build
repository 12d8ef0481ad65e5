engine_sources += files(
  'export-csv.c',
  'export-defines.c',
  'export-t4.c',
  'export.c',
  'overwrite.c',
)
