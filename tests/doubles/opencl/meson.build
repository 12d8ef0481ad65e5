if cc.has_header('CL/cl_layer.h')
  shared_module('gpu-layer', 'layer.c', dependencies: gio,
    c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')
endif
