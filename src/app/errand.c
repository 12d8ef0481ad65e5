#include "app/errand.h"

typedef struct {
  const KdErrand *errand;
  GCancellable **slot;
  gpointer owner, job;
  GApplication *application; /* held, or NULL */
  GError *error;
} Started;

static void free_started(gpointer data) {
  Started *started = data;
  started->errand->free_job(started->job);
  g_clear_error(&started->error);
  g_free(started);
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Started *started = data;
  g_task_return_boolean(task, started->errand->work(started->job, cancellable, &started->error));
}

static void on_done(GObject *source, GAsyncResult *result, gpointer data) {
  Started *started = data;
  if (started->application)
    g_application_release(started->application);
  if (g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result))))
    return;
  g_clear_object(started->slot);
  started->errand->done(started->owner, started->job, started->error);
}

void kd_errand_start(const KdErrand *errand, GCancellable **slot, gpointer owner, gpointer job) {
  kd_errand_stop(slot);
  *slot = g_cancellable_new();
  Started *started = g_new(Started, 1);
  *started = (Started){errand, slot, owner, job, g_application_get_default()};
  /* Work that is stopped by closing the last window still has its runner to end. */
  if (started->application)
    g_application_hold(started->application);
  g_autoptr(GTask) task = g_task_new(NULL, *slot, on_done, started);
  g_task_set_task_data(task, started, free_started);
  g_task_run_in_thread(task, work);
}

void kd_errand_stop(GCancellable **slot) {
  g_cancellable_cancel(*slot);
  g_clear_object(slot);
}
