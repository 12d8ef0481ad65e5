#pragma once

/* Work on a dataset that would stall the window. Chores run on a worker thread, one at a time and
 * in the order asked, so the main thread may change the dataset whenever none is running. */

#include <gio/gio.h>

#include "analysis/dataset.h"

/* A chore on this many rows takes about a millisecond, and is done before asking returns. */
#define KD_MOST_ROWS_DONE_AT_ONCE 2000

typedef struct {
  gpointer (*work)(const KdDataset *dataset, gconstpointer request);
  /* On the main thread, while no chore is running. It takes the answer. */
  void (*done)(gpointer owner, gpointer answer);
  GDestroyNotify free_request, free_answer;
} KdChoreKind;

typedef struct KdChores KdChores;

/* `idle` is called whenever the last waiting chore has been done. */
KdChores *kd_chores_new(void (*idle)(gpointer data), gpointer data);
void kd_chores_free(KdChores *chores);

/* Takes the request. It supersedes any chore of this owner and kind. */
void kd_chores_ask(KdChores *chores, KdDataset *dataset, gpointer owner, const KdChoreKind *kind,
                   gpointer request);
/* `done` is not called for these. NULL matches any owner, or any kind. */
void kd_chores_cancel(KdChores *chores, gpointer owner, const KdChoreKind *kind);
gboolean kd_chores_are_idle(const KdChores *chores);
