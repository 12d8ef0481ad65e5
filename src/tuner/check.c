#include "tuner/check.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/error.h"
#include "results/series.h"
#include "results/winner.h"
#include "stats/regression.h"
#include "tuner/session.h"

/* Long enough for a neighbour's burst of work to pass, and doubled after each bout. */
static const double FIRST_REST_S = 0.1;

typedef struct {
  KdSession session;
  KdSize size;
  KdRun *run; /* whose winner is checked; borrowed */
  KdTable *table;
} Check;

static void check_clear(Check *check) {
  g_clear_pointer(&check->table, kd_table_free);
  kd_session_clear(&check->session);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static void finding_free(KdFinding *finding) {
  g_ptr_array_unref(finding->parameters);
  kd_device_free(finding->device);
  kd_result_free(finding->result);
  g_free(finding);
}

/* The latest run at the size whose finals named a winner, on a device so named or on any. */
static KdRun *find_run(const GPtrArray *runs, KdSize size, const char *device) {
  for (guint i = runs->len; i-- > 0;) {
    KdRun *run = runs->pdata[i];
    if (run->finalists->len > 0 && !run->is_replayed && run->device &&
        kd_size_equal(kd_run_get_size(run), size) &&
        (!device || g_str_equal(run->device->name, device)))
      return run;
  }
  return NULL;
}

static gboolean connect_to_its_device(Check *check, const GPtrArray *runs, GError **error) {
  KdSession *session = &check->session;
  const KdRun *any = find_run(runs, check->size, NULL);
  if (!any)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("%s holds no finished run of this problem size. Tune the project first."),
                   session->results_path);
  session->station_options.is_single = TRUE;
  if (!kd_session_connect(session, error))
    return FALSE;
  const KdOpened *opened = kd_pool_get_opened(session->pool);
  if (!(check->run = find_run(runs, check->size, opened->device->name)))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("The stored winner is from %s, but this device is %s, so their times cannot "
                     "be compared. Choose the device with --device, or tune on this one."),
                   any->device->name, opened->device->name);
  return TRUE;
}

/* NULL if the row is not in the project's space. */
static KdChoice *translate(const Check *check, guint row) {
  const KdSession *session = &check->session;
  g_autofree KdChoice *choices = g_new0(KdChoice, session->parameters->len + 1);
  if (!kd_configuration_translate(check->run->parameters, kd_table_get_choices(check->table, row),
                                  session->parameters, choices) ||
      !kd_space_contains(session->space, choices))
    return NULL;
  return g_steal_pointer(&choices);
}

static KdChoice *find_winner(const Check *check, KdWinner *winner, GError **error) {
  *winner = kd_winner_find(check->run, check->table);
  if (winner->row == KD_NO_ROW) {
    g_autofree char *cause = kd_winner_explain_absence(check->run, check->table);
    g_set_error_literal(error, KD_ERROR, KD_ERROR_INPUT, cause);
    return NULL;
  }
  KdChoice *choices = translate(check, winner->row);
  g_autofree char *name = kd_configuration_to_text(check->run->parameters,
                                                   kd_table_get_choices(check->table, winner->row));
  if (!choices)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("The stored winner (%s) is no longer among the project’s valid configurations. "
                  "Tune again."),
                name);
  return choices;
}

/* Where no Default names the baseline, the run may have had to take another than the first. */
static KdChoice *find_stored_baseline(const Check *check) {
  for (guint i = 0; !check->session.plan->baseline_is_named && i < check->run->finalists->len;
       i++) {
    const KdFinalist *finalist = check->run->finalists->pdata[i];
    if (finalist->is_baseline)
      return translate(check, finalist->row);
  }
  return NULL;
}

static gboolean prepare_comparison(Check *check, KdTrial *trial, KdComparison *comparison,
                                   GError **error) {
  KdSession *session = &check->session;
  *comparison = session->plan->checked ? KD_COMPARED_WITH_REFERENCE : KD_COMPARED_WITH_NOTHING;
  if (!session->plan->job->check_against_recorded)
    return TRUE;
  g_autofree KdChoice *stored = find_stored_baseline(check);
  const KdChoice *baseline = stored ? stored : session->baseline;
  if (kd_session_are_same(session, baseline, trial->choices)) {
    trial->check = KD_CHECK_RECORD;
    *comparison = KD_COMPARED_WITH_ITSELF;
    return TRUE;
  }
  *comparison = KD_COMPARED_WITH_BASELINE;
  return kd_session_record_baseline(session, baseline, error);
}

static gboolean rest(KdSession *session, double seconds, GError **error) {
  double end_s = kd_session_get_seconds(session) + seconds;
  for (double left_s; (left_s = end_s - kd_session_get_seconds(session)) > 0;)
    if (!kd_loop_turn_within(session->loop, left_s, error))
      return FALSE;
  return TRUE;
}

/* Visits as the finals do, so that the times are of one kind. The first of a bout is checked. */
static gboolean run_bout(KdSession *session, KdTrial *trial, KdRegression *regression,
                         KdResult **result, GError **error) {
  double times_ms[KD_REGRESSION_VISITS];
  for (guint i = 0; i < KD_REGRESSION_VISITS; i++) {
    if (!kd_session_run_trial(session, trial, error))
      return FALSE;
    g_clear_pointer(result, kd_result_free);
    *result = kd_session_make_result(session, trial);
    if ((*result)->status != KD_STATUS_CORRECT)
      return TRUE;
    times_ms[i] = (*result)->time_ms.median;
    trial->check = KD_CHECK_NONE;
  }
  kd_regression_add_bout(regression, times_ms, KD_REGRESSION_VISITS);
  trial->check = session->plan->checked ? KD_CHECK_VERIFY : KD_CHECK_NONE;
  return TRUE;
}

static KdFinding *examine(Check *check, double tolerance, GError **error) {
  KdSession *session = &check->session;
  KdWinner winner;
  g_autofree KdChoice *choices = find_winner(check, &winner, error);
  if (!choices)
    return NULL;
  g_autoptr(KdTrial) trial = kd_session_make_trial(session, choices);
  trial->sampling = &kd_race_sampling;
  trial->measures_power = FALSE;
  KdFinding finding = {check->size, .stored_ms = winner.time_ms, .time_ms = {NAN, NAN, NAN}};
  if (!prepare_comparison(check, trial, &finding.comparison, error))
    return NULL;

  KdRegression regression = kd_regression_begin(winner.time_ms, tolerance);
  g_autoptr(KdResult) result = NULL;
  do {
    double rest_s = regression.n_bouts ? ldexp(FIRST_REST_S, (int)regression.n_bouts - 1) : 0;
    if (!rest(session, rest_s, error) || !run_bout(session, trial, &regression, &result, error))
      return NULL;
  } while (result->status == KD_STATUS_CORRECT && !kd_regression_is_done(&regression));

  finding.verdict = KD_VERDICT_WRONG;
  if (result->status == KD_STATUS_CORRECT) {
    finding.verdict = kd_regression_is_slower(&regression) ? KD_VERDICT_SLOWER : KD_VERDICT_PASSED;
    finding.time_ms = regression.quietest;
  }
  finding.limit_ms = regression.limit_ms;
  finding.parameters = g_ptr_array_ref(session->parameters);
  finding.device = kd_device_copy(kd_pool_get_opened(session->pool)->device);
  finding.result = g_steal_pointer(&result);
  return g_memdup2(&finding, sizeof finding);
}

static KdFinding *check_size(Check *check, const KdProject *project, double tolerance,
                             GCancellable *cancellable, GError **error) {
  KdSession *session = &check->session;
  if (!kd_session_plan(session, project, cancellable, error))
    return NULL;
  check->size = kd_goal_get_size(session->plan->goal);
  g_autoptr(KdStore) store = kd_store_open(session->results_path, KD_STORE_READ, error);
  g_autoptr(GPtrArray) runs = store ? kd_store_list_runs(store, error) : NULL;
  if (!runs || !connect_to_its_device(check, runs, error) ||
      !(check->table = kd_store_load_table(store, check->run, error)))
    return NULL;
  return examine(check, tolerance, error);
}

GPtrArray *kd_check_winners(const KdProject *project, const KdTuneOptions *options,
                            double tolerance, const KdTuneObserver *observer, gpointer data,
                            GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) sizes = kd_project_read_sizes(project, error);
  if (!sizes)
    return NULL;
  if (options->size.n_axes || sizes->len == 0)
    g_array_append_val(g_array_set_size(sizes, 0), options->size);
  g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  for (guint i = 0; i < sizes->len; i++) {
    KdTuneOptions sized = *options;
    sized.size = g_array_index(sizes, KdSize, i);
    g_auto(Check) check = {{
        .options = &sized,
        .loop = kd_loop_new(cancellable),
        .ledger = {.observer = observer, .data = data, .progress.seconds_left = NAN},
    }};
    KdFinding *finding = check_size(&check, project, tolerance, cancellable, error);
    if (!finding) {
      g_autofree char *name = kd_size_to_text(sized.size);
      if (sizes->len > 1)
        g_prefix_error(error, _("At size %s: "), name);
      return NULL;
    }
    g_ptr_array_add(findings, finding);
  }
  return g_steal_pointer(&findings);
}
