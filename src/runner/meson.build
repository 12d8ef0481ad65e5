runner_sources = files('watchdog.c')
runner_dependencies = [core]
subdir('worker')
subdir('backends')
has_worker = runner_sources.length() > 1
subdir('sensors')
subdir('supervisor')
runner = declare_dependency(
  link_with: static_library('kdyno-runner', runner_sources, dependencies: runner_dependencies),
  dependencies: runner_dependencies,
)

if has_worker
  kdyno_runner = executable('kdyno-runner', 'main.c', dependencies: runner, install: true)
endif
