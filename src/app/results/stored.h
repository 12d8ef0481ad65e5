#pragma once

/* Reads a results file on a worker thread. Once `cancellable` is cancelled, the callback gets
 * G_IO_ERROR_CANCELLED whatever was read. */

#include <gio/gio.h>

#include "tuner/tune.h"

void kd_stored_run_load_async(const char *path, gint64 run_id, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer data);
/* The run with its table, the latest if the id is 0. NULL without an error if there is no such file
 * or run. */
KdOutcome *kd_stored_run_load_finish(GAsyncResult *result, GError **error);
void kd_stored_run_free(KdOutcome *stored);

void kd_stored_result_load_async(const char *path, const KdRun *run, guint row,
                                 GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer data);
KdResult *kd_stored_result_load_finish(GAsyncResult *result, GError **error);

/* Text that changes whenever the file is written to. Free it. */
char *kd_stored_take_stamp(const char *path);
