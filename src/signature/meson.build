engine_sources += files(
  'declarations.c',
  'fortran.c',
  'parameter.c',
  'ptx.c',
  'signature.c',
  'tokens.c',
  'vector.c',
  'words.c',
)
