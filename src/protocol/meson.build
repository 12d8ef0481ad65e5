core_sources += files(
  'channel.c',
  'element.c',
  'field.c',
  'job.c',
  'message.c',
  'mismatch.c',
  'npy.c',
  'record.c',
  'report.c',
  'scalar.c',
)
