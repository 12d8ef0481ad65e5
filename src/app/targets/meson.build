app_sources += files(
  'device-chooser.c',
  'device-list.c',
  'saved.c',
  'survey.c',
  'target-editor.c',
  'target-form.c',
  'waiting.c',
)
