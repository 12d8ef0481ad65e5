runner_sources += files(
  'hwmon.c',
  'meter.c',
  'nvml-library.c',
  'nvml.c',
  'rapl.c',
  'sensor.c',
  'sysfs.c',
)
runner_dependencies += dependency('dl')
