core_sources += files(
  'paired.c',
  'race.c',
  'rank.c',
  'regression.c',
  'sampler.c',
  'summary.c',
)
