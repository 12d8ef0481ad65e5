runner_sources += files(
  'check.c',
  'compare.c',
  'data.c',
  'fill.c',
  'serve.c',
  'session.c',
  'timing.c',
)
