#pragma once

/* The files that host code reads while it runs, and the libraries that it loads. A kernel shares
 * the worker's process, so the runner stands in for the C library's open() and fopen(). */

#include <glib.h>

/* Whether what any thread opens is from now on the kernel's doing. */
void kd_opened_files_watch(gboolean is_kernels);
/* Makes those since the last call inputs (runner/backends/inputs.h), but for any that a kernel has
 * written. */
void kd_opened_files_add_inputs(void);
