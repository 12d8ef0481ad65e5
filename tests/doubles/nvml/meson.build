# Without sanitisers, since the bundle loads it too.
nvml_double = shared_library('nvidia-ml', 'nvml.c', soversion: '1',
  c_args: ['-Wno-missing-prototypes', '-fno-sanitize=all'], link_args: '-fno-sanitize=all',
  dependencies: [gio, libm])
