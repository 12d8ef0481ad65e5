runner_sources += files(
  'backend.c',
  'host-compiler.c',
  'host.c',
  'opencl-device.c',
  'opencl-error.c',
  'opencl-limits.c',
  'opencl-program.c',
  'opencl.c',
  'source.c',
)
runner_dependencies += [
  dependency('dl'),
  dependency('OpenCL', include_type: 'system'),
  dependency('libffi', include_type: 'system'),
]
