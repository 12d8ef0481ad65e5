app_sources += files('code-pane.c', 'code-view.c', 'compare-grid.c', 'compare-view.c',
  'curves.c', 'evidence.c', 'listing.c', 'parts.c', 'run-pair.c', 'runs-view.c', 'snapshot.c')
app_sources += gnome.compile_resources('studies-resources',
  ui_folder / 'studies' / 'studies.gresource.xml', source_dir: ui_folder / 'studies',
  c_name: 'kd_studies')
