#pragma once

#include "project/files.h"

/* Adds to `files` all else that the compiler or linker may read. It errs towards too many: an extra
 * file can cost a measurement, a missed one gives a stale result. `kernel` is NULL if it is
 * generated. Problems are noted at `node`. */
void kd_includes_follow(KdFiles *files, const KdFile *kernel, const GPtrArray *options,
                        const GPtrArray *parameters, KdNode node, GCancellable *cancellable);
