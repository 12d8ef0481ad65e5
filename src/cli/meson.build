cli_sources = files(
  'command.c',
  'devices.c',
  'export.c',
  'inspect.c',
  'interrupt.c',
  'main.c',
  'progress.c',
  'run.c',
  'single.c',
  'space.c',
  'summary.c',
  'tune.c',
)
