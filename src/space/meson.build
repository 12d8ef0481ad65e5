engine_sources += files(
  'audit.c',
  'check.c',
  'group.c',
  'order.c',
  'parameter.c',
  'rows.c',
  'rules.c',
  'space.c',
  'walk.c',
)
