wrapped = []
foreach name : ['g_canonicalize_filename', 'g_file_get_contents', 'kd_child_start', 'kd_child_free',
    'kd_child_expect_end', 'kd_child_wait', 'kd_child_get_printed', 'kd_effort_spend']
  wrapped += '-Wl,--wrap=' + name
endforeach
target_sources = ['checks.c', 'conversation.c', 'folder.c', 'fuzz.c']
foreach name : ['assembly', 'capture', 'counters', 'expression', 'import', 'logs', 'matrix', 'project',
    'proposal', 'protocol', 'signature', 'source', 'spirv', 'stored']
  target_sources += 'targets' / name + '.c'
endforeach
targets = declare_dependency(
  link_whole: static_library('fuzz-targets', target_sources, dependencies: [engine, runner]),
  link_args: wrapped,
  dependencies: [engine, runner],
)

executable('replay', 'replay.c', dependencies: targets)
# Needs clang. tools/fuzz builds it.
executable('fuzzer', 'mutator.c', dependencies: targets, link_args: '-fsanitize=fuzzer',
  build_by_default: false)
