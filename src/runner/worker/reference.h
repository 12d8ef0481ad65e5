#pragma once

/* Runs the kernel that a job names as its reference. Whatever goes wrong with it is a
 * KD_ERROR_INPUT that says so, and never a configuration's fault. */

#include "runner/worker/data.h"

typedef struct KdReferee KdReferee;

/* For a job with a reference. Adds to `opened`'s toolchain. It lasts as long as the process. */
KdReferee *kd_referee_open(const KdWorkspace *workspace, KdOpened *opened, GError **error);

/* Points `data`, which has just been reset for `variant`, to the reference's outputs for the same
 * sizes and scalars. Runs the reference unless a worker has left them on disk. */
gboolean kd_referee_consult(KdReferee *referee, KdData *data, const KdVariant *variant,
                            GError **error);
