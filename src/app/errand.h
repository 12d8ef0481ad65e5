#pragma once

#include <gio/gio.h>

/* Work on a thread for a widget, which keeps a slot for it and stops it when disposed of. */
typedef struct {
  gboolean (*work)(gpointer job, GCancellable *cancellable, GError **error);
  /* On the main thread, unless the errand was stopped. The job is freed afterwards. */
  void (*done)(gpointer owner, gpointer job, const GError *error);
  GDestroyNotify free_job; /* on either thread */
} KdErrand;

/* Stops the errand that is in `slot`, and takes `job`. The slot is NULL again before `done`. */
void kd_errand_start(const KdErrand *errand, GCancellable **slot, gpointer owner, gpointer job);
void kd_errand_stop(GCancellable **slot);
