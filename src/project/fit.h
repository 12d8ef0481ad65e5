#pragma once

#include "project/files.h"
#include "protocol/job.h"

/* Notes where the job's arguments, listed at `list`, certainly do not fit the function that the
 * kernel names. `source` is its file, and `options` holds the arguments of all configurations. */
void kd_fit_check(KdNode list, const KdJob *job, const char *kernel_name, const KdFile *source,
                  const KdFiles *files, const GPtrArray *options, const GPtrArray *parameters);
