#pragma once

/* What a host build depends on outside the project, for the cache of builds. */

#include "runner/backends/host/command.h"

/* NULL unless the compiler can list all that it reads for this job. */
KdCache *kd_host_open_cache(const KdHostCompilers *compilers, const char *toolchain);
/* Has the compiler list its headers, for kd_host_read_inputs(). */
void kd_host_ask_for_inputs(const KdHostRecipe *recipe, GStrvBuilder *command);
/* Their paths, and those of folders where a new header could hide one. NULL if unknown. */
GPtrArray *kd_host_read_inputs(const KdHostRecipe *recipe);
