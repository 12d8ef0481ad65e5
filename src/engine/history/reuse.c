#include <math.h>

#include "engine/history/history.h"
#include "results/standings.h"

KdChoice *kd_table_translate_row(const KdTable *table, guint row, const KdSpace *space) {
  const GPtrArray *parameters = kd_space_get_parameters(space);
  g_autofree KdChoice *choices = g_new0(KdChoice, parameters->len + 1);
  if (row == KD_NO_ROW ||
      !kd_configuration_translate(kd_table_get_parameters(table), kd_table_get_choices(table, row),
                                  parameters, choices) ||
      !kd_space_contains(space, choices))
    return NULL;
  return g_steal_pointer(&choices);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer costs) {
  double left = ((const double *)costs)[*(const guint *)a];
  double right = ((const double *)costs)[*(const guint *)b];
  return (left > right) - (left < right);
}

GArray *kd_table_rank_rows(const KdTable *table, const KdRun *run) {
  g_autoptr(KdStandings) standings = kd_standings_new(run, table);
  g_autofree double *costs = g_new(double, kd_table_get_n_rows(table));
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint row = 0; row < kd_table_get_n_rows(table); row++)
    if (!isnan(costs[row] = kd_standings_get_cost(standings, row)))
      g_array_append_val(rows, row);
  g_array_sort_with_data(rows, compare_rows, costs);
  return rows;
}

gboolean kd_history_find_run_to_resume(KdSession *session, KdRun **run, GError **error) {
  if (session->context->options->fresh)
    return TRUE;
  const KdRun *own = session->run;
  g_autoptr(GPtrArray) runs = kd_store_list_runs(session->store, error);
  for (guint i = runs ? runs->len : 0; i-- > 0 && !*run;) {
    const KdRun *other = runs->pdata[i];
    if (other->id != own->id && other->seed == own->seed &&
        g_strcmp0(other->fingerprint, own->fingerprint) == 0 &&
        g_strcmp0(other->strategy, own->strategy) == 0)
      *run = kd_run_copy(other);
  }
  return runs != NULL;
}

static gboolean has_figure(const KdResult *result, const char *name) {
  return !isnan(kd_figures_get(result->figures, name));
}

static gboolean is_still_good(const KdSession *session, const KdResult *result) {
  const KdEvaluator *evaluator = session->evaluator;
  gboolean is_about_time = result->status == KD_STATUS_CORRECT || result->cause == KD_CAUSE_HANG;
  if (is_about_time && has_figure(result, KD_FIGURE_SHARED_DEVICE) && !evaluator->shares_device)
    return FALSE;
  if (g_hash_table_contains(session->slow_results, GUINT_TO_POINTER((guint32)result->id)))
    return FALSE;
  if (result->status == KD_STATUS_CORRECT)
    return !session->request.measures_power ||
           (has_figure(result, KD_FIGURE_ENERGY) && !has_figure(result, KD_FIGURE_SHORT_WINDOW));
  if (result->cause == KD_CAUSE_HANG)
    return result->timeout_s >= (isnan(result->compile_ms) ? evaluator->job->compile_timeout_s
                                                           : evaluator->job->launch_timeout_s);
  return !kd_cause_may_pass(result->cause);
}

gboolean kd_history_look_up(KdSession *session, KdTrial *trial, GError **error) {
  g_autoptr(KdResult) stored = NULL;
  if (!session->context->options->fresh && session->run->fingerprint &&
      !kd_store_find_result(session->store, session->run, trial->choices, &stored, error))
    return FALSE;
  if (stored && !is_still_good(session, stored)) {
    trial->earlier_cause = stored->cause;
    trial->runners_lost += !trial->result && stored->cause == KD_CAUSE_RUNNER;
  } else if (stored && (!trial->result || trial->result->status == stored->status)) {
    g_clear_pointer(&trial->result, kd_result_free);
    trial->result = g_steal_pointer(&stored);
  }
  if (session->adopted && !trial->result)
    trial->result = kd_adopted_find(session->adopted, trial->choices);
  return TRUE;
}

/* The run is failing already, and for a better reason than this could give. */
void kd_history_remember_suspect(KdSession *session, const KdTrial *trial) {
  g_autoptr(KdResult) result = kd_result_new(trial->choices, trial->n_choices);
  result->status = KD_STATUS_RUNTIME;
  result->cause = KD_CAUSE_RUNNER;
  kd_store_put_aside(session->store, session->run, result, NULL);
}

/* A failure that was tried again, and failed again, changes no ranking. */
static gboolean has_same_rows(const KdTable *table, const KdTable *earlier) {
  if (kd_table_get_n_rows(table) != kd_table_get_n_rows(earlier))
    return FALSE;
  for (guint row = 0; row < kd_table_get_n_rows(table); row++)
    if (kd_table_get_id(table, row) != kd_table_get_id(earlier, row) &&
        (kd_table_get_status(table, row) == KD_STATUS_CORRECT ||
         kd_table_get_status(earlier, row) == KD_STATUS_CORRECT))
      return FALSE;
  return TRUE;
}

gboolean kd_history_finals_still_hold(const KdSession *session, const KdRun *resumed,
                                      const KdTable *table) {
  if (resumed->finalists->len == 0 || !has_same_rows(session->table, table) ||
      !kd_record_equal(&kd_goal_type, session->run->goal, resumed->goal))
    return FALSE;
  /* The device may have been busy for the finals alone. */
  const KdFinalist *winner = resumed->finalists->pdata[0];
  if (winner->row >= kd_table_get_n_rows(table))
    return FALSE;
  KdSummary searched = kd_table_get_time(table, winner->row);
  return winner->time_ms.median < searched.median ||
         !kd_times_disagree(winner->time_ms, searched, session->run->device);
}
