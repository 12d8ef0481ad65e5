#pragma once

#include "project/files.h"

/* Adds to `files`, whose first is the kernel, all else that the compiler or linker may read. It
 * errs towards too many: an extra file can cost a measurement, a missed one gives a stale result.
 * Problems are noted at `node`. */
void kd_includes_follow(KdFiles *files, const GPtrArray *options, const GPtrArray *parameters,
                        KdNode node, GCancellable *cancellable);
