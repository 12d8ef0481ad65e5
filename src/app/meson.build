gnome = import('gnome')
ui_folder = meson.project_source_root() / 'ui'

# The macros turn any call that the oldest supported library lacks into a warning.
toolkit = declare_dependency(
  dependencies: [
    dependency('gtk4', version: '>= 4.8', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
    dependency('gtksourceview-5', version: '>= 5.6', include_type: 'system'),
  ],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
    '-DGTK_SOURCE_VERSION_MIN_REQUIRED=GTK_SOURCE_VERSION_5_6',
    '-DGTK_SOURCE_VERSION_MAX_ALLOWED=GTK_SOURCE_VERSION_5_6',
  ],
)

app_sources = gnome.compile_resources('kernel-dyno-resources',
  ui_folder / 'kernel-dyno.gresource.xml', source_dir: [ui_folder, ui_folder / '..' / 'data'],
  c_name: 'kd_app')
app_sources += files(
  'allocator.c',
  'application.c',
  'preferences.c',
  'state.c',
  'task.c',
)
subdir('capture')
subdir('charts')
subdir('code')
subdir('compare')
subdir('document')
subdir('editor')
subdir('export')
subdir('plots')
subdir('results')
subdir('setup')
subdir('single')
subdir('start')
subdir('targets')
subdir('why')
subdir('widgets')
subdir('window')
subdir('workspace')

# Linked whole, since resources register themselves and nothing refers to them. Symbols are exported
# so that GtkBuilder finds the types that templates name.
app = declare_dependency(
  link_whole: static_library('kdyno-app', app_sources, dependencies: [engine, toolkit],
    c_pch: './toolkit.h'),
  link_args: '-rdynamic',
  dependencies: [engine, toolkit],
)
