#include "app/targets/runner-task.h"

#include "app/widgets/utils.h"

typedef struct {
  GTask *task;
  char *text;
} Report;

char *kd_runner_counts_describe_wait(const KdRunnerCounts *counts) {
  if (counts->waiting == 0 || counts->working > 0)
    return NULL;
  g_autofree char *count = kd_runner_counts_to_text(counts);
  return *counts->words ? g_strjoin("\n", count, counts->words, NULL) : g_steal_pointer(&count);
}

GTask *kd_runner_task_new(GtkLabel *waiting, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer data) {
  GTask *task = g_task_new(NULL, cancellable, callback, data);
  g_object_set_data(G_OBJECT(task), "waiting", waiting);
  if (waiting)
    kd_label_show_text(waiting, NULL);
  /* A task that is cancelled by closing the last window still has its runner to end. */
  g_application_hold(g_application_get_default());
  g_signal_connect_swapped(task, "notify::completed", G_CALLBACK(g_application_release),
                           g_application_get_default());
  return task;
}

static gboolean show_report(gpointer data) {
  g_autofree Report *report = data;
  g_autoptr(GTask) task = report->task;
  if (!g_task_get_completed(task) && !g_cancellable_is_cancelled(g_task_get_cancellable(task)))
    kd_label_show_text(g_object_get_data(G_OBJECT(task), "waiting"), report->text);
  g_free(report->text);
  return G_SOURCE_REMOVE;
}

void kd_runner_task_report_text(const char *text, gpointer task) {
  Report report = {g_object_ref(task), g_strdup(text)};
  /* Ahead of drawing, since a spinner on a slow display leaves no idle time. */
  g_idle_add_full(G_PRIORITY_DEFAULT, show_report, g_memdup2(&report, sizeof report), NULL);
}

void kd_runner_task_report(const KdRunnerCounts *counts, gpointer task) {
  g_autofree char *text = kd_runner_counts_describe_wait(counts);
  kd_runner_task_report_text(text, task);
}

void kd_runner_task_report_progress(const KdProgress *progress, gpointer task) {
  kd_runner_task_report(&progress->runners, task);
}
