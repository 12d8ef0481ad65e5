app_sources += files('live-chart.c', 'results-model.c', 'results-pane.c',
  'results-table.c', 'row-details.c', 'row-field.c', 'row-list.c', 'stored.c', 'summary-strip.c', 'view.c',
  'row-menu.c', 'views.c', 'wording.c')
app_sources += gnome.compile_resources('results-resources',
  ui_folder / 'results' / 'results.gresource.xml', source_dir: ui_folder / 'results',
  c_name: 'kd_results')
