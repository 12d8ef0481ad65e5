app_sources += files(
  'field.c',
  'form.c',
  'notation.c',
  'pages.c',
  'setup-pane.c',
  'table-row.c',
  'table.c',
)
