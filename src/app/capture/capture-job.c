#include "app/capture/capture-job.h"

#include "app/targets/runner-task.h"
#include "app/task.h"
#include "base/tree.h"

typedef struct {
  KdCaptureRequest request;
  GCancellable *stop;
  KdCapture *capture;
} Job;

static void free_job(gpointer data) {
  Job *job = data;
  g_clear_pointer(&job->capture, kd_capture_free);
  kd_capture_request_clear(&job->request);
  g_object_unref(job->stop);
  g_free(job);
}

static void capture_in_thread(GTask *task, gpointer source, gpointer data,
                              GCancellable *cancellable) {
  Job *job = data;
  GError *error = NULL;
  job->capture = kd_capture_run(&job->request, job->stop, &error);
  if (job->capture && !g_cancellable_is_cancelled(cancellable))
    kd_capture_write_projects(job->capture, kd_runner_task_report_text, task, cancellable, &error);
  if (job->capture)
    kd_tree_remove(job->capture->folder);
  kd_task_return(task, error ? NULL : job->capture, NULL, error);
}

void kd_capture_async(KdCaptureRequest *request, GCancellable *stop, GtkLabel *progress,
                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data) {
  Job job = {*request, g_object_ref(stop)};
  *request = (KdCaptureRequest){0};
  g_autoptr(GTask) task = kd_runner_task_new(progress, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
  g_task_run_in_thread(task, capture_in_thread);
}

const KdCapture *kd_capture_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
