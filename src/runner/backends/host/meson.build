runner_sources += files('compiler.c', 'host.c')
runner_dependencies += dependency('libffi', include_type: 'system')
