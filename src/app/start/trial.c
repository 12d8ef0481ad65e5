#include "app/start/trial.h"

#include "app/targets/runner-task.h"
#include "app/task.h"
#include "base/text.h"

void kd_redone_free(KdRedone *redone) {
  kd_project_free(redone->project);
  kd_validation_free(redone->validation);
  g_free(redone);
}

static gboolean is_plain_option(const cJSON *option) {
  return cJSON_IsString(option) &&
         g_regex_match_simple("\\A-(?:[DIO]|std=)[^\\s{'\"\\\\]*\\z", option->valuestring, 0, 0);
}

gboolean kd_redone_lists_its_commands(const KdRedone *redone) {
  if (redone->validation->can_tune)
    return TRUE;
  const cJSON *kernel = kd_project_get(redone->project, "KernelSpecification");
  /* A source in Python is run to be compiled. */
  if (g_regex_match_simple("(?i)numba|triton", kd_json_string(kernel, "Language", ""), 0, 0))
    return FALSE;
  const char *const *keys = KD_STRV("Generator", "Compiler", "Steps", "ReferenceKernel");
  for (const char *const *key = keys; *key; key++)
    if (kd_json_member(kernel, *key))
      return FALSE;
  const cJSON *options = kd_json_member(kernel, "CompilerOptions"), *option;
  cJSON_ArrayForEach (option, options)
    if (!is_plain_option(option))
      return FALSE;
  return (!options || cJSON_IsArray(options)) &&
         !kd_json_member(kd_json_member(kernel, "Check"), "Command") &&
         !kd_json_member(kd_json_member(kernel, "Power"), "Command");
}

typedef struct {
  KdProject *project;
  char *kernel;
  KdTuneOptions options;
  KdTried tried;
} Job;

static void free_job(gpointer data) {
  Job *job = data;
  kd_project_free(job->project);
  g_free(job->kernel);
  kd_tune_options_clear(&job->options);
  g_free(job);
}

static void redo_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Job *job = data;
  GError *error = NULL;
  g_cancellable_push_current(cancellable);
  KdRedone redone = {kd_proposal_redo(job->project, job->kernel, &error)};
  g_cancellable_pop_current(cancellable);
  if (!redone.project) {
    g_task_return_error(task, error);
    return;
  }
  redone.validation = kd_validation_new(redone.project, cancellable);
  g_task_return_pointer(task, g_memdup2(&redone, sizeof redone), (GDestroyNotify)kd_redone_free);
}

void kd_redo_async(KdProject *project, const char *kernel, GCancellable *cancellable,
                   GAsyncReadyCallback callback, gpointer data) {
  Job job = {project, g_strdup(kernel)};
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
  g_task_run_in_thread(task, redo_in_thread);
}

KdRedone *kd_redo_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}

static void try_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Job *job = data;
  GError *error = NULL;
  g_cancellable_push_current(cancellable);
  KdProject *tried = kd_proposal_try(job->project, &job->options, kd_runner_task_report_text, task,
                                     &job->tried, cancellable, &error);
  g_cancellable_pop_current(cancellable);
  kd_task_return(task, tried, (GDestroyNotify)kd_project_free, error);
}

void kd_trial_async(KdProject *project, KdTuneOptions options, GtkLabel *progress,
                    GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data) {
  Job job = {project, .options = options};
  g_autoptr(GTask) task = kd_runner_task_new(progress, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
  g_task_run_in_thread(task, try_in_thread);
}

KdProject *kd_trial_finish(GAsyncResult *result, KdTried *tried, GError **error) {
  *tried = ((const Job *)g_task_get_task_data(G_TASK(result)))->tried;
  return g_task_propagate_pointer(G_TASK(result), error);
}
