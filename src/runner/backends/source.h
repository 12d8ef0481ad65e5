#pragma once

/* The text that goes into a compiler, and the text that comes out of it. Free each result. */

#include "runner/backends/backend.h"

/* The variant's defines, then the kernel under its own file name and line numbers. */
char *kd_source_prepare(const KdWorkspace *workspace, const KdVariant *variant);

/* A compiler's or loader's output with files named as the project names them and no trace of the
 * private folder, cut to a length fit for storing. NULL if there is no text. */
char *kd_source_clean_log(const KdWorkspace *workspace, const char *log);

/* The line of a clean log that best says why compiling failed, or NULL. `log` may be NULL. */
char *kd_source_find_cause(const char *log);
