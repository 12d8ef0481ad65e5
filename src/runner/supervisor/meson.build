runner_sources += files(
  'capture.c',
  'crew.c',
  'ending.c',
  'folder.c',
  'listing.c',
  'process.c',
  'reaper.c',
  'supervisor.c',
)
