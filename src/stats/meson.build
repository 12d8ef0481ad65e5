core_sources += files(
  'paired.c',
  'race.c',
  'rank.c',
  'sampler.c',
  'summary.c',
)
