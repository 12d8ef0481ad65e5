/* The first stage of a run. Where the baseline supplies the right outputs, those are part of the
 * fingerprint, so the baseline runs before the run can be stored. */

#include <glib/gi18n.h>

#include "base/error.h"
#include "tuner/session.h"

static gboolean is_correct(const KdTrial *trial) {
  return kd_trial_get_report(trial)->status == KD_STATUS_CORRECT;
}

/* Runs the baseline and, if that is only the first valid configuration and fails, others until one
 * works. Adds them all to `trials`. */
static gboolean find_baseline(KdSession *session, GPtrArray *trials, GError **error) {
  const KdPlan *plan = session->plan;
  g_autoptr(KdStreak) streak = kd_streak_new(plan->space);
  g_autofree KdChoice *choices = g_new(KdChoice, session->parameters->len + 1);
  memcpy(choices, plan->baseline, session->parameters->len * sizeof *choices);
  kd_search_claim(session->search, choices);
  do {
    KdTrial *trial = kd_session_make_trial(session, choices);
    trial->check = KD_CHECK_RECORD;
    if (!kd_session_run_trial(session, trial, error)) {
      kd_trial_free(trial);
      return FALSE;
    }
    g_ptr_array_add(trials, trial);
    g_autoptr(KdResult) result = kd_session_make_result(session, trial);
    kd_streak_add(streak, result);
    if (is_correct(trial) || plan->baseline_is_named || trials->len >= session->planned ||
        (session->budget.seconds > 0 &&
         kd_session_get_seconds(session) > session->budget.seconds) ||
        !(session->options->keep_going || kd_streak_check(streak, NULL)))
      break;
  } while (kd_streak_probe(streak, session->search, choices) ||
           kd_search_ask(session->search, choices));
  return TRUE;
}

static char *hash_lines(const char *first, const char *second) {
  g_autofree char *text = g_strjoin("\n", first, second, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* Results stay good when the baseline changes to one with the same outputs. A baseline whose
 * outputs vary, as sums of atomics do, keeps the digest that it first had. */
static char *make_fingerprint(KdSession *session, const KdTrial *baseline, GError **error) {
  const KdOpened *opened = kd_pool_get_opened(session->pool);
  g_autofree char *platform =
      g_strjoin("\n", kd_pool_get_model_id(session->pool), opened->device->name,
                opened->device->driver, opened->toolchain, NULL);
  g_autofree char *setting = hash_lines(session->plan->fingerprint, platform);
  if (!baseline || !is_correct(baseline) || !baseline->measured->digest)
    return g_steal_pointer(&setting);

  g_autofree char *configuration = kd_configuration_to_key(session->parameters, baseline->choices);
  g_autofree char *key = hash_lines(setting, configuration);
  g_autofree char *digest =
      kd_store_remember(session->ledger.store, key, baseline->measured->digest, error);
  return digest ? hash_lines(setting, digest) : NULL;
}

static gboolean begin_run(KdSession *session, const KdTrial *baseline, const char *strategy,
                          guint32 seed, GError **error) {
  char *fingerprint = make_fingerprint(session, baseline, error);
  if (!fingerprint)
    return FALSE;
  const KdPlan *plan = session->plan;
  const KdOpened *opened = kd_pool_get_opened(session->pool);
  KdRun *run = kd_run_new();
  run->fingerprint = fingerprint;
  run->plan_fingerprint =
      g_strdup(session->n_sizes ? session->written_fingerprint : plan->fingerprint);
  run->kernel_name = g_strdup(plan->kernel_name);
  run->language = plan->job->language;
  run->device = kd_device_copy(opened->device);
  run->toolchain = g_strdup(opened->toolchain);
  run->strategy = g_strdup(strategy);
  run->seed = seed;
  run->n_sizes = session->n_sizes;
  run->first_of_series = session->first_of_series;
  run->n_budgeted = (gint64)MIN(session->planned, G_MAXINT64);
  run->checked = plan->checked;
  kd_goal_free(run->goal);
  run->goal = kd_goal_copy(plan->goal);

  run->parameters = g_ptr_array_ref(session->parameters);
  return kd_ledger_begin(&session->ledger, run, plan, error);
}

static gboolean accept_trial(KdSession *session, const KdTrial *trial, GError **error) {
  g_autoptr(KdResult) result = NULL;
  if (!kd_session_find_stored(session, trial->choices, &result, error))
    return FALSE;
  if (result && result->status != kd_trial_get_report(trial)->status)
    g_clear_pointer(&result, kd_result_free);
  if (!result)
    result = kd_session_make_result(session, trial);
  return kd_session_accept(session, result, NULL, error);
}

static gboolean adopt_baseline(KdSession *session, const GPtrArray *trials, GError **error) {
  const KdTrial *last = trials->pdata[trials->len - 1];
  g_autofree char *name = kd_configuration_to_text(session->parameters, last->choices);
  if (is_correct(last)) {
    kd_pool_set_reference(session->pool, last);
    session->baseline_row = trials->len - 1;
    if (trials->len > 1)
      kd_ledger_notify(&session->ledger,
                       _("The first valid configuration failed, so outputs are compared with those "
                         "of %s. To choose the baseline, give the parameters a Default."),
                       name);
  } else if (session->plan->baseline_is_named) {
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("The default configuration (%s) failed, so there are no outputs to check "
                     "others against. Mend it, choose another Default or give a reference.\n%s"),
                   name, kd_trial_get_report(last)->message);
  } else {
    session->planned = trials->len;
  }
  return TRUE;
}

gboolean kd_session_begin(KdSession *session, const char *strategy, guint32 seed, GError **error) {
  if (!session->plan->job->check_against_recorded)
    return begin_run(session, NULL, strategy, seed, error);

  g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)kd_trial_free);
  /* Those that finished are stored even if the search for a baseline is stopped. */
  g_autoptr(GError) interruption = NULL;
  if (!find_baseline(session, trials, &interruption) && trials->len == 0) {
    g_propagate_error(error, g_steal_pointer(&interruption));
    return FALSE;
  }
  if (!begin_run(session, trials->pdata[trials->len - 1], strategy, seed, error))
    return FALSE;
  for (guint i = 0; i < trials->len; i++)
    if (!accept_trial(session, trials->pdata[i], error))
      return FALSE;
  if (interruption) {
    g_propagate_error(error, g_steal_pointer(&interruption));
    return FALSE;
  }
  if (!adopt_baseline(session, trials, error))
    return FALSE;
  guint row = trials->len - 1;
  kd_leaders_consider(session->leaders, row, g_ptr_array_steal_index(trials, row),
                      kd_table_get_cost(session->ledger.outcome->table, session->scorer, row));
  return TRUE;
}

gboolean kd_session_try_baseline(KdSession *session, const KdChoice *choices, char **failure,
                                 GError **error) {
  g_autoptr(KdTrial) baseline = kd_session_make_trial(session, choices);
  kd_trial_only_check(baseline, KD_CHECK_RECORD);
  if (!kd_session_run_trial(session, baseline, error))
    return FALSE;
  if (is_correct(baseline))
    kd_pool_set_reference(session->pool, baseline);
  else
    *failure = g_strdup(kd_trial_get_report(baseline)->message);
  return TRUE;
}

gboolean kd_session_record_baseline(KdSession *session, const KdChoice *choices, GError **error) {
  g_autofree char *failure = NULL;
  if (!kd_session_try_baseline(session, choices, &failure, error))
    return FALSE;
  g_autofree char *name = kd_configuration_to_text(session->parameters, choices);
  return !failure ||
         kd_fail(error, KD_ERROR_DEVICE,
                 _("The baseline (%s) now fails, so there are no outputs to check against.\n%s"),
                 name, failure);
}
