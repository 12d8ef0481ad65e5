#pragma once

/* Says that runners are awaited, as in a cluster's queue. */

#include <gtk/gtk.h>

#include "tuner/tune.h"

/* How many are awaited and what was last printed for them, or NULL if none is. Free it. */
char *kd_waiting_describe(const KdRoll *roll);

/* Lets another thread show that in a label, which may go meanwhile. */
typedef struct KdWaiting KdWaiting;

/* On the main thread. It hides the label, and silences any earlier KdWaiting of it. */
KdWaiting *kd_waiting_new(GtkLabel *label);
/* These are for the working thread. The first is a KdRollFunc. */
void kd_waiting_report(const KdRoll *roll, gpointer waiting);
void kd_waiting_free(KdWaiting *waiting);
