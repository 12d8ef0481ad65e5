project('kernel-dyno', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

i18n = import('i18n')
cc = meson.get_compiler('c')
application_id = 'io.github.kdyno.KernelDyno'
bindir = get_option('prefix') / get_option('bindir')
datadir = get_option('datadir')
tapdir = 'lib' / meson.project_name()
pkgdatadir = datadir / meson.project_name()

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="@0@"'.format(meson.project_name()),
  '-DG_LOG_DOMAIN="kdyno"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wformat=2',
  '-Wno-format-nonliteral',
  language: 'c',
)

gio = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
cjson = dependency('libcjson', include_type: 'system')
sqlite = dependency('sqlite3', include_type: 'system')
libm = cc.find_library('m')

subdir('src')

# The sanitizers' tables are megabytes of pointers, which each start would have to relocate.
program_settings = {
  'install': true,
  'link_args': get_option('b_sanitize') == 'none' ? [] : ['-no-pie'],
}
# Declared here so that they lie side by side in the build folder, as they do when installed.
programs = {
  'kdyno-runner': executable('kdyno-runner', 'src/runner/main.c', dependencies: runner,
    kwargs: program_settings),
  'kdyno': executable('kdyno', cli_sources, dependencies: engine, kwargs: program_settings),
}
shared_module('kdyno-tap', kwargs: tap_settings, install: true, install_dir: tapdir)
if get_option('window')
  programs += {
    'kernel-dyno': executable('kernel-dyno', 'src/app/main.c', dependencies: app,
      kwargs: program_settings),
  }
endif
meson.add_devenv({
  'KDYNO_EXAMPLES': meson.project_source_root() / 'data' / 'examples',
  'KDYNO_LOCALEDIR': meson.project_build_root() / 'po',
})

subdir('data')
subdir('po')
if get_option('tests')
  subdir('tests')
  subdir('tests/bench')
  subdir('tests/fuzz')
endif
