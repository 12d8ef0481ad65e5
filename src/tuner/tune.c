#include "tuner/tune.h"

#include <math.h>

#include "tuner/session.h"

/* Enough to tell leaders from the rest; slow kernels get the fewest samples, quick ones many. */
static const KdSampling SEARCH_SAMPLING = {
    .min_samples = 3, .max_samples = 64, .precision = 0.01, .max_ms = 100};

KdTuneOptions kd_tune_options_copy(const KdTuneOptions *options) {
  KdTuneOptions copy = *options;
  copy.device = g_strdup(options->device);
  copy.strategy = g_strdup(options->strategy);
  copy.runners = g_strdupv(options->runners);
  copy.results_path = g_strdup(options->results_path);
  return copy;
}

void kd_tune_options_clear(KdTuneOptions *options) {
  g_free(options->device);
  g_free(options->strategy);
  g_strfreev(options->runners);
  g_free(options->results_path);
}

void kd_outcome_clear(KdOutcome *outcome) {
  g_clear_pointer(&outcome->table, kd_table_free);
  g_clear_pointer(&outcome->run, kd_run_free);
}

static void session_clear(KdSession *session) {
  g_clear_pointer(&session->pool, kd_pool_free);
  g_clear_pointer(&session->loop, kd_loop_free);
  g_clear_pointer(&session->ledger.store, kd_store_free);
  g_clear_pointer(&session->streak, kd_streak_free);
  g_clear_pointer(&session->search, kd_search_free);
  g_clear_pointer(&session->plan, kd_plan_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdSession, session_clear)

static gboolean make_plan(KdSession *session, const KdProject *project, GCancellable *cancellable,
                          GError **error) {
  g_autoptr(GPtrArray) problems = kd_problems_new();
  KdPlan *plan = session->plan = kd_plan_new(project, problems, cancellable, error);
  if (!plan)
    return FALSE;
  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *text = kd_problem_to_text(problems->pdata[i], project);
    kd_ledger_notify(&session->ledger, "%s", text);
  }
  const KdTuneOptions *options = session->options;
  session->parameters = kd_space_get_parameters(plan->space);
  session->budget = kd_budget_is_unlimited(&options->budget) ? plan->budget : options->budget;
  session->planned = kd_budget_count(&session->budget, kd_space_get_valid(plan->space));
  session->streak = kd_streak_new(plan->space);
  session->sampling = SEARCH_SAMPLING;
  if (plan->iterations)
    session->sampling.min_samples = session->sampling.max_samples = plan->iterations;
  session->station_options =
      (KdStationOptions){plan, options->device, options->timeout_s, options->jobs};
  return TRUE;
}

static void pass_notice(const char *text, gpointer ledger) {
  kd_ledger_notify(ledger, "%s", text);
}

static gboolean run_stages(KdSession *session, const KdProject *project, GError **error) {
  const KdTuneOptions *options = session->options;
  const char *name = options->strategy ? options->strategy : session->plan->strategy;
  const char *resolved = kd_search_resolve_name(name);
  KdSearchOptions search = {
      .strategy = resolved ? resolved : name,
      .seed = options->has_seed ? options->seed : session->plan->seed,
      .budget = session->budget.seconds > 0 ? 0 : session->planned,
  };
  g_autofree char *results_path = options->results_path ? g_strdup(options->results_path)
                                                        : kd_project_get_results_path(project);
  return (session->search = kd_search_new(session->plan->space, &search, error)) &&
         (session->ledger.store = kd_store_open(results_path, KD_STORE_WRITE, error)) &&
         (session->pool =
              kd_pool_new((const char *const *)options->runners, &session->station_options,
                          pass_notice, &session->ledger, error)) &&
         kd_session_begin(session, search.strategy, search.seed, error) &&
         kd_session_search(session, error);
}

gboolean kd_tune(const KdProject *project, const KdTuneOptions *options,
                 const KdTuneObserver *observer, gpointer data, GCancellable *cancellable,
                 KdOutcome *outcome, GError **error) {
  g_auto(KdSession) session = {
      .options = options,
      .loop = kd_loop_new(cancellable),
      .ledger = {.outcome = outcome, .observer = observer, .data = data},
      .started = g_get_monotonic_time(),
  };
  kd_ledger_report(&session.ledger, &(KdProgress){KD_PHASE_STARTING, .seconds_left = NAN});
  if (make_plan(&session, project, cancellable, error) && run_stages(&session, project, error))
    return kd_ledger_end(&session.ledger, KD_RUN_FINISHED, error);

  gboolean stopped = g_cancellable_is_cancelled(cancellable);
  if (stopped) {
    /* Ctrl-C also ends ssh, whose loss is then no news. */
    g_clear_error(error);
    g_cancellable_set_error_if_cancelled(cancellable, error);
  }
  kd_ledger_end(&session.ledger, stopped ? KD_RUN_STOPPED : KD_RUN_FAILED, NULL);
  return FALSE;
}
