#pragma once

/* Turns a host kernel into a shared library. */

#include "runner/backends/backend.h"

typedef struct {
  const KdWorkspace *workspace;
  char *path;
  char *version; /* the first line of --version */
  gboolean source_uses_openmp;
} KdHostCompiler;

/* The system's compiler's path, or NULL. Free it. */
char *kd_host_compiler_find_default(void);
const char *kd_host_compiler_get_remedy(void);

gboolean kd_host_compiler_init(KdHostCompiler *compiler, const KdWorkspace *workspace,
                               GError **error);
void kd_host_compiler_clear(KdHostCompiler *compiler);

gboolean kd_host_compiler_build(const KdHostCompiler *compiler, const KdBuild *build,
                                KdReport *report, GError **error);
/* Where kd_host_compiler_build() leaves the library. Free it. */
char *kd_host_compiler_get_library(const KdBuild *build);
