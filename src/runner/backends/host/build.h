#pragma once

/* Turns a host kernel and the files linked with it into a shared library. */

#include "runner/backends/host/compiler.h"

/* Also gives `report` the code that the variant asks for. */
gboolean kd_host_build(const KdHostCompilers *compilers, const KdBuild *build, KdReport *report,
                       GError **error);
/* Where kd_host_build() leaves the library. Free it. */
char *kd_host_build_get_library(const KdBuild *build);
