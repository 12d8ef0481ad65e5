runner_sources += files(
  'check.c',
  'compare.c',
  'data.c',
  'fill.c',
  'item.c',
  'reference.c',
  'serve.c',
  'session.c',
  'timing.c',
  'workspace.c',
)
