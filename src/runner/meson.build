runner_sources = files('diagnosis.c', 'watchdog.c', 'watched.c')
array_sources = files('parallel.c')
runner_dependencies = [core]
subdir('supervisor')
subdir('worker')
subdir('backends')
subdir('sanitizer')
subdir('instruments')
# Passes over whole arrays are optimised in a debug build too. The options let them use vectors,
# and change no result.
array_passes = static_library(
  'kdyno-arrays',
  array_sources,
  dependencies: runner_dependencies,
  c_args: ['-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math'],
  override_options: ['optimization=2'],
)
runner = declare_dependency(
  link_with: static_library(
    'kdyno-runner',
    runner_sources,
    link_whole: array_passes,
    c_pch: '../precompiled.h',
    dependencies: runner_dependencies,
  ),
  dependencies: runner_dependencies,
)
