nvml_double = shared_library('nvidia-ml', 'nvml.c', soversion: '1',
  c_args: '-Wno-missing-prototypes', dependencies: [gio, libm])
