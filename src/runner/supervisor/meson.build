runner_sources += files(
  'capture.c',
  'crew.c',
  'ending.c',
  'folder.c',
  'process.c',
  'reaper.c',
  'supervisor.c',
)
