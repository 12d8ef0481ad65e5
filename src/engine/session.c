#include "engine/session.h"

#include <math.h>

#include "search/search.h"
#include "stats/race.h"

/* Noise seldom doubles a time twice running, so what stays above this multiple of the best has
 * lost. */
static const double LOSER_FACTOR = 2;
/* A shorter launch is slowed by the cold caches that a reset leaves. */
static const double LONG_LAUNCH_MS = 10;
static const double CHECK_AGREEMENT = 0.05;
enum { MOST_CHECK_RATIOS = 64 };

gboolean kd_session_init(KdSession *session, KdContext *context, KdRun *run, KdSpace *space,
                         KdBudget budget, const char *objective, const char *results_path,
                         GError **error) {
  const KdTuneOptions *options = context->options;
  *session = (KdSession){
      .context = context,
      .space = space,
      .budget = kd_budget_is_unlimited(&options->budget) ? budget : options->budget,
      .run = run,
      .baseline_row = KD_NO_ROW,
      .check_ms = NAN,
      .check_ratios = g_array_new(FALSE, FALSE, sizeof(double)),
      .slowness = g_array_new(FALSE, TRUE, sizeof(float)),
      .champions = g_ptr_array_new_with_free_func(g_free),
      .slow_results = g_hash_table_new(NULL, NULL),
      .kept_builds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)kd_trial_free),
      .dependencies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
  };
  session->deadline_s = session->budget.seconds;
  const char *strategy = kd_search_require_name(options->strategy ?: run->strategy, error);
  g_free(run->strategy);
  run->strategy = g_strdup(strategy);
  run->seed = options->has_seed ? options->seed : run->seed;
  return strategy && (!objective || kd_goal_choose(run->goal, objective, error)) &&
         (session->scorer = kd_scorer_new(run->goal, run->parameters, error)) &&
         (!options->adopted_path ||
          (session->adopted = kd_adopted_load(options->adopted_path, run->parameters,
                                              context->cancellable, error))) &&
         (session->store = kd_store_open(results_path, KD_STORE_WRITE, error));
}

void kd_session_clear(KdSession *session) {
  g_clear_pointer(&session->check_ratios, g_array_unref);
  g_clear_pointer(&session->slowness, g_array_unref);
  g_clear_pointer(&session->champions, g_ptr_array_unref);
  g_clear_pointer(&session->slow_results, g_hash_table_unref);
  g_clear_pointer(&session->kept_builds, g_hash_table_unref);
  g_clear_pointer(&session->dependencies, g_hash_table_unref);
  g_clear_pointer(&session->setting, g_free);
  g_clear_pointer(&session->scorer, kd_scorer_free);
  g_clear_pointer(&session->adopted, kd_adopted_free);
  g_clear_pointer(&session->store, kd_store_free);
}

void kd_session_begin(KdSession *session) {
  session->table = kd_table_new_sized(session->run->parameters, session->run->n_budgeted);
  if (session->context->observer.started)
    session->context->observer.started(session->run, session->context->data);
}

gboolean kd_session_set_state(KdSession *session, KdRunState state, GError **error) {
  if (!session->table)
    return TRUE;
  session->run->state = state;
  session->run->ended = g_get_real_time();
  return kd_store_end_run(session->store, session->run, error);
}

double kd_session_get_seconds(const KdSession *session) {
  return session->evaluator->kind->get_spent_s(session->evaluator);
}

double kd_session_get_ms_left(const KdSession *session) {
  return session->budget.seconds > 0
             ? 1000 * fmax(session->deadline_s - kd_session_get_seconds(session), 0)
             : INFINITY;
}

gboolean kd_session_can_time_checks(const KdSession *session) {
  guint fastest = kd_table_get_fastest(session->table);
  const GArray *ratios = session->check_ratios;
  return fastest != KD_NO_ROW &&
         kd_table_get_time(session->table, fastest).median > LONG_LAUNCH_MS &&
         fabs(kd_summarise((const double *)ratios->data, ratios->len).median - 1) < CHECK_AGREEMENT;
}

double kd_session_get_cost(const KdSession *session, guint row) {
  return kd_table_get_cost(session->table, session->scorer, row);
}

KdTrial *kd_session_make_trial(const KdSession *session, const KdChoice *choices) {
  return kd_trial_new(choices, session->run->parameters->len, session->request);
}

/* One that changes during a run is stored with both digests, so its edition never holds again. */
static gboolean store_dependencies(KdSession *session, const KdReport *report, GError **error) {
  g_autoptr(GPtrArray) news = g_ptr_array_new_with_free_func((GDestroyNotify)kd_dependency_free);
  for (guint i = 0; report && i < report->dependencies->len; i++) {
    const KdDependency *dependency = report->dependencies->pdata[i];
    const char *digest = dependency->digest ?: "";
    if (g_strcmp0(g_hash_table_lookup(session->dependencies, dependency->name), digest) == 0)
      continue;
    g_hash_table_insert(session->dependencies, g_strdup(dependency->name), g_strdup(digest));
    kd_dependencies_add(news, dependency->name, digest);
  }
  return news->len == 0 ||
         kd_store_add_dependencies(session->store, session->setting, session->edition, news, error);
}

gboolean kd_session_put(KdSession *session, guint row, const KdTrial *trial, GError **error) {
  KdResult *result = trial->result;
  /* One stall may be the machine's, but not the same one in two runs. */
  if (result->cause == KD_CAUSE_STALL &&
      (trial->earlier_cause == KD_CAUSE_STALL || trial->earlier_cause == KD_CAUSE_HANG))
    result->cause = KD_CAUSE_HANG;
  if (!store_dependencies(session, trial->compiled, error) ||
      !store_dependencies(session, trial->measured, error) ||
      !kd_store_put_result(session->store, session->run, row, result, error))
    return FALSE;
  if (result->status == KD_STATUS_CORRECT)
    kd_scorer_add_metrics(session->scorer, result->choices, result->time_ms.median,
                          result->figures);
  if (row < kd_table_get_n_rows(session->table))
    kd_table_replace(session->table, row, result);
  else
    kd_table_append(session->table, result);
  if (session->context->observer.result)
    session->context->observer.result(row, result, session->context->data);
  return TRUE;
}

/* Only where time alone decides can a slow configuration be given up on. */
static void tighten_sampling(KdSession *session, double time_ms) {
  KdSampling *sampling = &session->request.sampling;
  if (kd_goal_is_fastest(session->run->goal) && sampling->min_samples < sampling->max_samples)
    sampling->loser_ms = fmin(sampling->loser_ms ?: INFINITY, LOSER_FACTOR * time_ms);
}

/* Row 0 is the baseline, which is in the finals however slow it is. */
static void drop_worst_build(KdSession *session) {
  g_autoptr(GList) rows = g_hash_table_get_keys(session->kept_builds);
  guint worst = 0;
  for (GList *item = rows; item; item = item->next) {
    guint row = GPOINTER_TO_UINT(item->data);
    if (!worst || (row && kd_session_get_cost(session, row) > kd_session_get_cost(session, worst)))
      worst = row;
  }
  g_hash_table_remove(session->kept_builds, GUINT_TO_POINTER(worst));
}

static void learn_of_checks(KdSession *session, const KdReport *report) {
  if (!report || report->status != KD_STATUS_CORRECT || report->samples_ms->len < 2)
    return;
  session->check_ms = fmin(session->check_ms, report->check_ms);
  /* The first sample may be the checked launch itself. */
  double usual_ms =
      kd_summarise(&g_array_index(report->samples_ms, double, 1), report->samples_ms->len - 1)
          .median;
  if (report->checked_ms > 0 && session->check_ratios->len < MOST_CHECK_RATIOS)
    g_array_append_vals(session->check_ratios, &(double){report->checked_ms / usual_ms}, 1);
}

void kd_session_keep_trial(KdSession *session, guint row, KdTrial *trial) {
  if (trial->build && !isnan(kd_session_get_cost(session, row)))
    g_hash_table_insert(session->kept_builds, GUINT_TO_POINTER(row), trial);
  else
    kd_trial_free(trial);
  if (g_hash_table_size(session->kept_builds) > KD_RACE_MOST_ENTRANTS)
    drop_worst_build(session);
}

gboolean kd_session_add(KdSession *session, KdTrial *trial, GError **error) {
  g_autoptr(KdTrial) owned = trial;
  guint row = kd_table_get_n_rows(session->table);
  if (!kd_session_put(session, row, trial, error))
    return FALSE;
  learn_of_checks(session, trial->measured);
  if (!isnan(kd_session_get_cost(session, row)))
    tighten_sampling(session, trial->result->time_ms.median);
  kd_session_keep_trial(session, row, g_steal_pointer(&owned));
  return TRUE;
}

gboolean kd_session_has_build(const KdSession *session, guint row) {
  const KdTrial *trial = g_hash_table_lookup(session->kept_builds, GUINT_TO_POINTER(row));
  return trial && trial->build;
}

KdTrial *kd_session_take_trial(KdSession *session, guint row) {
  gpointer kept = NULL;
  g_hash_table_steal_extended(session->kept_builds, GUINT_TO_POINTER(row), NULL, &kept);
  return kept ?: kd_session_make_trial(session, kd_table_get_choices(session->table, row));
}
