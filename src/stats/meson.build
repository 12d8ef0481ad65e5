core_sources += files(
  'sampler.c',
  'summary.c',
)
