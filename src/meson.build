config = configuration_data()
config.set_quoted('KD_VERSION', meson.project_version())
config.set_quoted('KD_APPLICATION_ID', application_id)
# Relative, so that the programs do not depend on the prefix.
foreach name, folder : {'DATADIR': datadir, 'LOCALEDIR': get_option('localedir'), 'TAPDIR': tapdir}
  relative = run_command('realpath', '--no-symlinks', '--canonicalize-missing',
    '--relative-to', bindir, get_option('prefix') / folder, check: true)
  config.set_quoted('KD_BIN_TO_' + name, relative.stdout().strip())
endforeach
configure_file(output: 'config.h', configuration: config)

src_include = include_directories('.')

# What the runner shares with the engine.
core_sources = []
subdir('base')
subdir('source')
subdir('expr')
subdir('stats')
subdir('record')
subdir('assembly')
subdir('model')
subdir('spirv')
subdir('protocol')
core_dependencies = [gio, cjson, libm]
core = declare_dependency(
  link_with: static_library('kdyno-core', core_sources,
    include_directories: src_include, dependencies: core_dependencies, c_pch: './precompiled.h'),
  include_directories: src_include,
  dependencies: core_dependencies,
)

engine_sources = []
subdir('space')
subdir('search')
subdir('objective')
subdir('signature')
subdir('project')
subdir('snapshot')
subdir('plan')
subdir('t1')
subdir('propose')
subdir('capture')
subdir('results')
subdir('analysis')
subdir('formats')
subdir('client')
subdir('engine')
engine = declare_dependency(
  link_with: static_library('kdyno-engine', engine_sources, dependencies: [core, sqlite],
    c_pch: './precompiled.h'),
  dependencies: [core, sqlite],
)

subdir('tap')
subdir('runner')
subdir('cli')
if get_option('window')
  subdir('app')
endif
