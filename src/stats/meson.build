core_sources += files(
  'paired.c',
  'race.c',
  'sampler.c',
  'summary.c',
)
