runner_sources += files(
  'backend.c',
  'host-compiler.c',
  'host.c',
  'source.c',
)
runner_dependencies += [
  dependency('dl'),
  dependency('libffi', include_type: 'system'),
]
