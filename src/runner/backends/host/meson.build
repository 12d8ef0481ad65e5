# The C++ that goes ahead of a kernel, as a string.
call_text = import('fs').read('call.hpp').replace('\\', '\\\\').replace('"', '\\"')
configure_file(
  output: 'call-text.h',
  configuration: {'KD_CALL_TEXT': '"' + call_text.replace('\n', '\\n') + '"'},
)

runner_sources += files(
  'architecture.c',
  'build.c',
  'command.c',
  'compiler.c',
  'fortran.c',
  'host.c',
  'inputs.c',
  'kernel.c',
  'opened-files.c',
  'openmp.c',
  'prelude.c',
  'value-type.c',
  'wrapper.c',
)
runner_dependencies += dependency('libffi', include_type: 'system')
