engine_sources += files(
  'document.c',
  'problem.c',
  'project.c',
)
