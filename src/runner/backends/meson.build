runner_sources += files('backend.c', 'source.c')
runner_dependencies += dependency('dl')
subdir('host')
subdir('opencl')
