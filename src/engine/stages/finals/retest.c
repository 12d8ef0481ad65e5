#include "engine/stages/finals/retest.h"

#include <math.h>

#include "engine/stages/finals/budget.h"
#include "stats/race.h"

/* No search gives a leader fewer. */
enum { FEWEST_OWN_SAMPLES = 3 };

static KdRetest *retest_new(KdSession *session, guint row) {
  KdRetest retest = {session, row, kd_session_take_trial(session, row), .least_cost = NAN};
  retest.samples_ms = g_array_new(FALSE, FALSE, sizeof(double));
  retest.other_samples_ms = g_array_new(FALSE, FALSE, sizeof(double));
  retest.figures = g_ptr_array_new_with_free_func((GDestroyNotify)kd_figure_free);
  retest.power_visits = g_ptr_array_new_with_free_func((GDestroyNotify)kd_result_free);
  return g_memdup2(&retest, sizeof retest);
}

static void retest_free(KdRetest *retest) {
  kd_session_keep_trial(retest->session, retest->row, retest->trial);
  g_array_unref(retest->samples_ms);
  g_array_unref(retest->other_samples_ms);
  g_ptr_array_unref(retest->figures);
  g_ptr_array_unref(retest->power_visits);
  g_free(retest);
}

static gboolean note_any_failure(KdRetest *retest, GError **error) {
  const KdTrial *trial = retest->trial;
  retest->has_failed = !kd_trial_is_correct(trial) &&
                       !(trial->request.swaps_cache && trial->result->cause == KD_CAUSE_MEMORY);
  return !retest->has_failed || kd_session_put(retest->session, retest->row, trial, error);
}

static gboolean measure(KdRetest *retest, KdMeasureRequest request, GError **error) {
  retest->trial->request = request;
  return kd_evaluator_measure(retest->session->evaluator, retest->trial, error) &&
         note_any_failure(retest, error);
}

static GPtrArray *begin(KdSession *session, const GArray *rows, gboolean verifies, GError **error) {
  g_autoptr(GPtrArray) retests = g_ptr_array_new_with_free_func((GDestroyNotify)retest_free);
  g_autofree KdTrial **trials = g_new(KdTrial *, rows->len);
  for (guint i = 0; i < rows->len; i++) {
    KdRetest *retest = retest_new(session, g_array_index(rows, guint, i));
    g_ptr_array_add(retests, retest);
    retest->is_verified = verifies;
    trials[i] = retest->trial;
    trials[i]->only_compiles = !verifies;
    trials[i]->request = (KdMeasureRequest){.check = KD_CHECK_VERIFY};
  }
  session->evaluator->kind->keep_to_one_device(session->evaluator);
  gboolean succeeded = kd_evaluator_measure_all(session->evaluator, trials, rows->len, error);
  for (guint i = 0; i < retests->len; i++) {
    trials[i]->only_compiles = FALSE;
    succeeded = succeeded && note_any_failure(retests->pdata[i], error);
  }
  return succeeded ? g_steal_pointer(&retests) : NULL;
}

GPtrArray *kd_retests_begin(KdSession *session, const GArray *rows, GError **error) {
  return begin(session, rows, TRUE, error);
}

GPtrArray *kd_retests_build(KdSession *session, const GArray *rows, GError **error) {
  return begin(session, rows, FALSE, error);
}

guint kd_retests_count_failures(const GPtrArray *retests) {
  guint count = 0;
  for (guint i = 0; i < retests->len; i++)
    count += ((const KdRetest *)retests->pdata[i])->has_failed;
  return count;
}

gboolean kd_retest_visit(KdRetest *retest, KdVisitKind visit, GError **error) {
  KdMeasureRequest request = {.check = retest->is_verified ? KD_CHECK_SPOT : KD_CHECK_VERIFY,
                              .sampling = kd_race_sampling,
                              .measures_power = visit == KD_VISIT_POWER,
                              .swaps_cache = visit == KD_VISIT_OTHER_CACHE};
  request.times_check = visit == KD_VISIT_TIME && kd_session_can_time_checks(retest->session);
  request.watches_crowding = retest->session->run->device->is_cpu;
  retest->is_verified = TRUE;
  if (!measure(retest, request, error))
    return FALSE;
  const KdResult *result = retest->trial->result;
  retest->cost = NAN;
  if (result->status != KD_STATUS_CORRECT)
    return TRUE;
  retest->cost = kd_scorer_cost(retest->session->scorer, result->choices, result->time_ms.median,
                                result->figures);
  g_array_append_vals(request.swaps_cache ? retest->other_samples_ms : retest->samples_ms,
                      result->samples_ms->data, result->samples_ms->len);
  if (request.swaps_cache)
    return TRUE;
  retest->least_cost = fmin(retest->least_cost, retest->cost);
  retest->n_throttled += result->throttled->len;
  if (kd_figures_get(result->figures, KD_FIGURE_LAUNCH_LATENCY) > 0)
    kd_figures_set(retest->figures, KD_FIGURE_LAUNCH_LATENCY, 1);
  if (request.measures_power)
    g_ptr_array_add(retest->power_visits, kd_result_copy(result));
  else
    retest->visit_ms = retest->trial->measured->elapsed_ms;
  return TRUE;
}

void kd_retest_show_lap(KdRetest *retest) {
  const KdContext *context = retest->session->context;
  const GArray *samples = retest->samples_ms;
  if (!context->observer.lap || retest->has_failed || samples->len == 0)
    return;
  KdLap lap = {retest->row, ++retest->n_laps,
               kd_summarise((const double *)samples->data, samples->len)};
  context->observer.lap(&lap, context->data);
}

gboolean kd_retest_check_thoroughly(KdRetest *retest, double budget_ms, GError **error) {
  double time_ms = kd_table_get_time(retest->session->table, retest->row).median;
  KdMeasureRequest request = {.check = KD_CHECK_VERIFY};
  request.checks_for_ms = MIN(kd_finals_get_checks_ms(time_ms), budget_ms);
  return !retest->session->run->checked || measure(retest, request, error);
}

static int compare_energies(gconstpointer a, gconstpointer b) {
  double left = kd_figures_get((*(KdResult *const *)a)->figures, KD_FIGURE_ENERGY);
  double right = kd_figures_get((*(KdResult *const *)b)->figures, KD_FIGURE_ENERGY);
  return (left > right) - (left < right);
}

/* The visit with the median energy, so that the figures and the trace belong together. */
static void add_power(const KdRetest *retest, KdFinalist *finalist) {
  if (retest->power_visits->len == 0)
    return;
  g_ptr_array_sort(retest->power_visits, compare_energies);
  const KdResult *visit = retest->power_visits->pdata[retest->power_visits->len / 2];
  kd_figures_merge(finalist->figures, visit->figures);
  g_array_append_vals(finalist->power_trace, visit->power_trace->data, visit->power_trace->len);
}

gboolean kd_retest_has_own_time(const KdRetest *retest) {
  return retest->samples_ms->len >= FEWEST_OWN_SAMPLES;
}

KdSummary kd_retest_get_time(const KdRetest *retest) {
  const GArray *samples = retest->samples_ms;
  return kd_retest_has_own_time(retest) ? kd_summarise((const double *)samples->data, samples->len)
                                        : kd_table_get_time(retest->session->table, retest->row);
}

KdFinalist *kd_retest_to_finalist(const KdRetest *retest) {
  KdFinalist *finalist = kd_finalist_new();
  const GArray *samples = retest->samples_ms;
  finalist->row = retest->row;
  finalist->is_baseline = retest->row == retest->session->baseline_row;
  finalist->time_ms = kd_retest_get_time(retest);
  if (kd_retest_has_own_time(retest))
    g_array_append_vals(finalist->samples_ms, samples->data, samples->len);
  add_power(retest, finalist);
  kd_figures_merge(finalist->figures, retest->figures);
  if (retest->n_throttled > 0)
    kd_figures_set(finalist->figures, KD_FIGURE_THROTTLED, retest->n_throttled);
  return finalist;
}
