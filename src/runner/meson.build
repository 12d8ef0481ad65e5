runner_sources = files('watchdog.c')
runner_dependencies = [core]
subdir('worker')
subdir('backends')
runner = declare_dependency(
  link_with: static_library('kdyno-runner', runner_sources, dependencies: runner_dependencies),
  dependencies: runner_dependencies,
)
