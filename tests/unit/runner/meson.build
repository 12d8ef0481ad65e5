tests = ['built-ins', 'cuda-api', 'cuda-capacity', 'cuda-libraries', 'command-outcome', 'compare', 'convention', 'fill', 'golden', 'bounds', 'scan', 'ncu-table', 'perf']
test_dependencies = [runner]

# The CUDA tests compare with the toolkit's headers, and skip without them.
toolkit_nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if toolkit_nvcc.found()
  toolkit_bin = import('fs').parent(toolkit_nvcc.full_path())
  test_dependencies += declare_dependency(compile_args: '-idirafter' + toolkit_bin / '../include')
endif
