subdir('examples')

if get_option('window')
  datadir = get_option('datadir')
  install_data(application_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data(application_id + '.desktop', install_dir: datadir / 'applications')
  install_data(application_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
  # For GSETTINGS_SCHEMA_DIR, when the window runs from the build folder.
  gnome.compile_schemas(build_by_default: true, depend_files: application_id + '.gschema.xml')
  gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true)
endif
