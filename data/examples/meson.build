# Files are named one by one, so that results left beside an example are never installed.
examples = {
  'compaction-opencl': ['check.py', 'compaction.cl', 'compaction.json'],
  'convolution-cuda': ['convolution.cu', 'convolution.json'],
  'convolution-opencl': ['convolution.cl', 'convolution.json'],
  'heat-cuda': ['heat.cu', 'heat.json'],
  'heat-opencl': ['heat.cl', 'heat.json'],
  'matmul-c': ['matmul.c', 'matmul.json'],
  'matmul-cuda': ['matmul.cu', 'matmul.json'],
  'matmul-opencl': ['matmul.cl', 'matmul.json', 'tile.h'],
  'matmul-triton': ['matmul.json', 'matmul.py'],
  'matmul-vulkan': ['matmul.comp', 'matmul.json', 'plain.comp'],
  'precision-opencl': ['matvec.cl', 'matvec.json'],
  'reduction-cuda': ['reduction.cu', 'reduction.json'],
  'reduction-vulkan': ['reduction.comp', 'reduction.json'],
  'saxpy-numba': ['saxpy.json', 'saxpy.py'],
  'scan-cuda': ['scan.cu', 'scan.json'],
  'scan-opencl': ['scan.cl', 'scan.json'],
  'scripts/module': ['scale.py'],
  'scripts/numpy': ['scale.cl', 'scale.json', 'tune.py'],
  'stencil-fortran': ['stencil.F90', 'stencil.json'],
  'sum-cpp': ['sum.cpp', 'sum.json'],
  'tutorial': ['app.c', 'edges.cl'],
  'two-pass-cuda': ['two-pass.cu', 'two-pass.json'],
  'two-pass-opencl': ['two-pass.cl', 'two-pass.json'],
}
foreach folder, names : examples
  foreach name : names
    install_data(folder / name, install_dir: pkgdatadir / 'examples' / folder)
  endforeach
endforeach
