subdir('examples')

install_data('kdyno.bash', rename: 'kdyno', install_dir: datadir / 'bash-completion/completions')

if meson.can_run_host_binaries()
  man_page_writer = find_program('../tools/man-page')
  foreach name, program : programs
    custom_target(output: name + '.1', command: [man_page_writer, program], capture: true,
      install: true, install_dir: get_option('mandir') / 'man1')
  endforeach
endif

if not get_option('window')
  subdir_done()
endif

install_data(application_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data(application_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
# For GSETTINGS_SCHEMA_DIR, when the window runs from the build folder.
gnome.compile_schemas(build_by_default: true, depend_files: application_id + '.gschema.xml')

# The whole path, since the prefix may not be on the desktop's PATH. It is escaped twice: as a
# quoted argument, and as a value of a key file.
launched = (bindir / 'kernel-dyno').replace('%', '%%')
foreach special : ['\\', '"', '`', '$']
  launched = launched.replace(special, '\\' + special)
endforeach
# Some launchers take quotes for part of the name, so a plain path goes without.
letters = launched.replace('/', '').replace('.', '').replace('-', '')
if letters != letters.underscorify()
  launched = '"@0@"'.format(launched)
endif
desktop_file = configure_file(input: application_id + '.desktop.in.in', output: '@BASENAME@',
  configuration: {'PROGRAM': launched.replace('\\', '\\\\')})

translated = {'po_dir': '../po', 'install': true}
i18n.merge_file(input: desktop_file, output: application_id + '.desktop', type: 'desktop',
  install_dir: datadir / 'applications', kwargs: translated)
i18n.merge_file(input: application_id + '.metainfo.xml.in', output: '@BASENAME@',
  install_dir: datadir / 'metainfo', kwargs: translated)
i18n.merge_file(input: application_id + '.mime.xml.in', output: application_id + '.xml',
  install_dir: datadir / 'mime/packages', kwargs: translated)

gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true,
  update_desktop_database: true, update_mime_database: true)
