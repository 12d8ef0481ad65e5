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
  'banner.c',
  'blanks.c',
  'diagnostic.c',
  'dialogs.c',
  'document-disk.c',
  'document-sources.c',
  'document.c',
  'draft.c',
  'errand.c',
  'examples.c',
  'findings.c',
  'history.c',
  'live-compiler.c',
  'opening.c',
  'preferences.c',
  'recent.c',
  'removals.c',
  'state.c',
  'welcome.c',
  'widgets.c',
  'window-actions.c',
  'window-approval.c',
  'window-editing.c',
  'window-files.c',
  'window-layout.c',
  'window.c',
)
subdir('editor')
subdir('setup')
subdir('charts')
subdir('results')
subdir('studies')
subdir('running')
subdir('export')
subdir('targets')

# Linked whole, since resources register themselves and nothing refers to them.
app = declare_dependency(
  link_whole: static_library('kdyno-app', app_sources, dependencies: [engine, toolkit]),
  dependencies: [engine, toolkit],
)
