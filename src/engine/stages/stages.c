#include "engine/stages/stages.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/error.h"
#include "engine/history/history.h"
#include "engine/plans.h"

static KdSearchTask make_search_task(const KdSession *session, gboolean has_finals) {
  const KdBudget *budget = &session->budget;
  guint64 planned = kd_budget_count(budget, kd_space_get_valid(session->space));
  KdSearchOptions options = {session->run->strategy,
                             session->run->seed,
                             budget->seconds > 0 ? 0 : planned,
                             kd_budget_is_unlimited(budget),
                             .n_objectives =
                                 kd_goal_count_objectives(kd_scorer_get_goal(session->scorer)),
                             .population = session->context->options->population};
  return (KdSearchTask){kd_search_new(session->space, &options, NULL), planned, has_finals,
                        .earlier_winners = g_ptr_array_new_with_free_func(g_free),
                        .early_builds =
                            g_ptr_array_new_with_free_func((GDestroyNotify)kd_trial_free)};
}

static void search_task_clear(KdSearchTask *task) {
  kd_search_free(task->search);
  g_clear_pointer(&task->resumed, kd_table_free);
  g_ptr_array_unref(task->earlier_winners);
  g_ptr_array_unref(task->early_builds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdSearchTask, search_task_clear)

static gboolean resume(KdSession *session, KdSearchTask *task, KdRun **resumed, GError **error) {
  if (!kd_history_find_run_to_resume(session, resumed, error) ||
      (*resumed && !(task->resumed = kd_store_load_table(session->store, *resumed, error))))
    return FALSE;
  /* Under the same budget, the leaders that other sizes sent it are taken over too. */
  if (*resumed && session->run->n_sizes && (*resumed)->n_budgeted == session->run->n_budgeted)
    task->planned = MAX(task->planned, kd_table_get_n_rows(task->resumed));
  return TRUE;
}

/* A run that can go no further than its baseline reuses nothing. */
static gboolean doubt_earlier_results(KdSession *session, const KdSearchTask *task,
                                      GError **error) {
  return task->planned <= kd_table_get_n_rows(session->table) ||
         (kd_history_find_slow_spells(session, task->planned, error) &&
          kd_history_try_adopted(session, error));
}

static void doubt_the_baseline(const KdSession *session, const KdPlan *plan) {
  if (plan->job->workload->check_against_recorded &&
      kd_table_count_status(session->table, KD_STATUS_CORRECT) == 1 &&
      kd_table_count_status(session->table, KD_STATUS_CORRECTNESS) > 1)
    kd_context_notify(session->context, "%s",
                      _("No configuration agrees with the baseline, so the baseline may be the one "
                        "that is wrong. Give a reference, or choose another Default."));
}

/* A time budget is the search's, so there readings get only the time that it could not use. */
static void ask_for_rough_power(KdSession *session, const KdDevice *device) {
  KdMeasureRequest *request = &session->request;
  request->lingers = device->sensor && !request->measures_power &&
                     g_strcmp0(session->context->options->power, "none") != 0;
  request->glances_at_power = request->lingers && session->budget.seconds <= 0;
}

gboolean kd_stages_tune(KdSession *session, const KdPlan *plan, GError **error) {
  const KdDevice *device = session->evaluator->opened->device;
  if (!device->sensor && kd_scorer_needs_power(session->scorer))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("The objective needs energy or power, which cannot be measured on %s. %s"),
                   device->name, device->sensor_problem ?: "");
  session->request = kd_plan_make_request(plan, session->scorer, device);
  ask_for_rough_power(session, device);
  g_auto(KdSearchTask) task = make_search_task(session, TRUE);
  task.baseline = plan->baseline;
  task.watches_failures = TRUE;
  g_autoptr(KdRun) resumed = NULL;
  if (!kd_stage_begin(session, plan, &task, error) ||
      !doubt_earlier_results(session, &task, error) ||
      !kd_stage_warm_start(session, &task, error) || !resume(session, &task, &resumed, error) ||
      !kd_stage_search(session, &task, error) ||
      (resumed && !kd_stage_keep_finals(session, resumed, task.resumed, error)))
    return FALSE;
  if (session->baseline_row == KD_NO_ROW)
    session->baseline_row = kd_table_find_row(session->table, plan->baseline);
  doubt_the_baseline(session, plan);
  return kd_stage_finals(session, error);
}

static gboolean has_energy(const KdRecording *recording) {
  for (guint i = 0; i < recording->n_results; i++)
    if (!isnan(
            kd_figures_get(((KdResult *)recording->results->pdata[i])->figures, KD_FIGURE_ENERGY)))
      return TRUE;
  return FALSE;
}

gboolean kd_stages_replay(KdSession *session, const KdRecording *recording, GError **error) {
  if (kd_scorer_needs_power(session->scorer) && !has_energy(recording))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("%s: the objective needs energy or power, and this recording has neither."),
                   recording->path);
  if (!kd_recording_begin_run(recording, session->store, session->run, error))
    return FALSE;
  kd_session_begin(session);
  g_auto(KdSearchTask) task = make_search_task(session, FALSE);
  return kd_stage_warm_start(session, &task, error) && kd_stage_search(session, &task, error);
}

gboolean kd_stages_end(KdSession *session, gboolean succeeded, GError **error) {
  if (succeeded)
    return kd_session_set_state(session, KD_RUN_FINISHED, error);
  gboolean is_stopped = g_cancellable_is_cancelled(session->context->cancellable);
  kd_session_set_state(session, is_stopped ? KD_RUN_STOPPED : KD_RUN_FAILED, NULL);
  kd_history_remember_slow_spells(session);
  kd_history_mention_standing_winner(session);
  return FALSE;
}
