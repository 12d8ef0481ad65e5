#include "app/compare/duel-actions.h"

#include <glib/gi18n.h>

#include "app/compare/duel-window.h"
#include "results/run-sources.h"
#include "results/series.h"

gboolean kd_duel_can_start(gpointer workspace) {
  return kd_workspace_has_document(workspace) && kd_workspace_is_idle(workspace);
}

static KdSize choose_size(KdWorkspace *workspace, const KdDuelJob *job, const KdRun *run) {
  if (run && run->n_sizes > 1)
    return kd_run_get_size(run);
  if (!job->run)
    return kd_workspace_get_shown_size(workspace);
  /* A stored project has the size that it was tuned at, and the editor's must do the same work. */
  KdSize stored = kd_run_get_size(job->run);
  KdSize written = kd_document_get_validation(kd_workspace_get_document(workspace))->size;
  return stored.n_axes == written.n_axes ? stored : (KdSize){0};
}

/* Takes the job. `run`, which may be NULL, gives the problem size. */
static void start(KdWorkspace *workspace, KdDuelJob *job, const KdRun *run,
                  gboolean may_change_device) {
  KdDocument *document = kd_workspace_get_document(workspace);
  if (!kd_duel_can_start(workspace) ||
      !kd_workspace_make_options(workspace, may_change_device, &job->options)) {
    kd_duel_job_unref(job);
    return;
  }
  job->options.size = choose_size(workspace, job, run);
  job->project = kd_document_snapshot(document);
  job->allowed_commands = g_ptr_array_ref(kd_document_get_validation(document)->commands);
  kd_duel_window_show(kd_workspace_get_window(workspace), job);
}

static GStrv list_settings(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  return row == KD_NO_ROW ? NULL
                          : kd_settings_from_configuration(kd_table_get_parameters(table),
                                                           kd_table_get_choices(table, row));
}

void kd_duel_between_rows(KdWorkspace *workspace, guint first, guint second,
                          gboolean may_change_device) {
  KdResultsModel *model = kd_workspace_get_model(workspace);
  KdDuelJob *job = kd_duel_job_new();
  for (guint side = 0; side < 2; side++) {
    job->settings[side] = list_settings(model, side ? second : first);
    job->names[side] = g_strdup_printf(_("#%u"), (side ? second : first) + 1);
  }
  start(workspace, job, kd_results_model_get_run(model), may_change_device);
}

/* With the selected row, or else the winner, or else the default. */
static void start_against_saved(gpointer workspace, gboolean may_change_device) {
  KdResultsModel *model = kd_workspace_get_model(workspace);
  guint row = kd_results_model_get_selected(model);
  if (row == KD_NO_ROW && kd_workspace_has_results(workspace))
    row = kd_results_model_get_winner(model)->row;
  KdDuelJob *job = kd_duel_job_new();
  job->is_against_saved = TRUE;
  job->settings[0] = list_settings(model, row);
  job->names[0] = g_strdup(_("Saved"));
  job->names[1] = g_strdup(_("Editor"));
  start(workspace, job, kd_results_model_get_run(model), may_change_device);
}

void kd_duel_against_run(KdWorkspace *workspace, const char *store_path, const KdRun *run,
                         gboolean may_change_device) {
  KdDuelJob *job = kd_duel_job_new();
  job->run = kd_run_copy(run);
  job->store_path = g_strdup(store_path);
  job->names[0] = kd_run_get_title(run);
  job->names[1] = g_strdup(_("Editor"));
  start(workspace, job, run, may_change_device);
}

static void time_saved(KdWorkspace *workspace) {
  kd_workspace_approve(workspace, TRUE, start_against_saved, workspace);
}

static gboolean has_edits(gpointer workspace) {
  return kd_duel_can_start(workspace) &&
         kd_document_is_modified(kd_workspace_get_document(workspace));
}

const KdAction kd_duel_actions[] = {{"time-saved", G_CALLBACK(time_saved), has_edits}, {0}};
