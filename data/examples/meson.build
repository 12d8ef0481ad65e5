# Files are named one by one, so that results left beside an example are never installed.
examples = {
  'convolution-cuda': ['convolution.cu', 'convolution.json'],
  'convolution-opencl': ['convolution.cl', 'convolution.json'],
  'matmul-c': ['matmul.c', 'matmul.json'],
  'matmul-cuda': ['matmul.cu', 'matmul.json'],
  'matmul-opencl': ['matmul.cl', 'matmul.json', 'tile.h'],
  'reduction-cuda': ['reduction.cu', 'reduction.json'],
  'saxpy-numba': ['generate.py', 'saxpy.json'],
  'scripts/numpy': ['scale.cl', 'scale.json', 'tune.py'],
  'stencil-fortran': ['stencil.F90', 'stencil.json'],
  'sum-cpp': ['sum.cpp', 'sum.json'],
}
foreach folder, names : examples
  foreach name : names
    install_data(folder / name, install_dir: pkgdatadir / 'examples' / folder)
  endforeach
endforeach
