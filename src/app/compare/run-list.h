#pragma once

/* The runs that can be compared: those of the results on show, then those of added files. */

#include <gio/gio.h>

#include "results/store/store.h"

/* It is atomically reference-counted, and never changes. */
typedef struct {
  char *store_path; /* for a recording, that of its imported copy */
  char *added_path; /* NULL in the results on show */
  char *title;
  KdRun *run;
} KdListedRun;

KdListedRun *kd_listed_run_ref(KdListedRun *listed);
void kd_listed_run_unref(KdListedRun *listed);
/* Two lines of markup: its title and outcome, then its date and device. Free it. */
char *kd_listed_run_describe(const KdListedRun *listed);

typedef struct {
  GPtrArray *runs; /* of KdListedRun, each file's newest first */
  char *notice;    /* for the user, or NULL */
} KdRunList;

void kd_run_list_free(KdRunList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdRunList, kd_run_list_free)

/* `shown_path` is the results on show, which the user opened as `path`. If it is NULL, `path` is a
 * results file or a recording that is being added. */
void kd_run_list_read_async(const char *path, const char *shown_path, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data);
KdRunList *kd_run_list_read_finish(GAsyncResult *result, GError **error);
