/* The main stage of a run: ask, reuse or measure, tell, until the budget or the space is spent. */

#include <glib/gi18n.h>
#include <math.h>

#include "engine/history/history.h"
#include "engine/stages/drift-watch.h"
#include "engine/stages/early-builds.h"
#include "engine/stages/failure-watch.h"
#include "engine/stages/stages.h"

/* The first results carry the start-up costs, and would make the time left far too long. */
enum { RESULTS_BEFORE_FORECAST = 3 };

typedef struct {
  KdSession *session;
  const KdSearchTask *task;
  KdFailureWatch *watch;
  KdDriftWatch *drift;
  guint next_resumed;
  gboolean is_exhausted;
  GQueue in_flight;  /* of KdTrial */
  GHashTable *wrong; /* by its trial, the result of each that is in flight again, to be timed */
  guint n_told;      /* rows */
  guint64 n_measured;
  double start_s;
} Stage;

static guint64 count_done(const Stage *stage) {
  return kd_table_get_n_rows(stage->session->table);
}

static guint64 count_places_left(const Stage *stage) {
  return stage->task->planned - count_done(stage) - stage->in_flight.length;
}

/* NULL for one that has been taken before. */
static KdTrial *claim(const Stage *stage, const KdChoice *choices) {
  gboolean is_new = choices && kd_search_claim(stage->task->search, choices);
  return is_new ? kd_session_make_trial(stage->session, choices) : NULL;
}

static KdTrial *choose_next(Stage *stage) {
  const KdTable *resumed = stage->task->resumed;
  const GPtrArray *winners = stage->task->earlier_winners;
  KdTrial *trial = claim(stage, stage->task->baseline);
  /* The last places of a budget go to earlier winners that the search has not come to by itself. */
  for (guint i = 0; !trial && i < winners->len && count_places_left(stage) <= winners->len; i++)
    trial = claim(stage, winners->pdata[i]);
  while (!trial && resumed && stage->next_resumed < kd_table_get_n_rows(resumed)) {
    g_autofree KdChoice *choices =
        kd_table_translate_row(resumed, stage->next_resumed++, stage->session->space);
    trial = claim(stage, choices);
  }
  const KdChoice *asked = trial ? NULL : kd_failure_watch_ask(stage->watch);
  return asked ? kd_session_make_trial(stage->session, asked) : trial;
}

/* Takes in the rows that are new, whichever way they came. */
static void tell_search(Stage *stage) {
  const KdSession *session = stage->session;
  GPtrArray *winners = stage->task->earlier_winners;
  for (; stage->n_told < count_done(stage); stage->n_told++) {
    guint row = stage->n_told;
    const KdChoice *choices = kd_table_get_choices(session->table, row);
    double costs[KD_MOST_OBJECTIVES];
    kd_table_get_costs(session->table, session->scorer, row, costs);
    kd_search_tell(stage->task->search, choices, costs);
    if (stage->task->watches_failures)
      kd_failure_watch_add(stage->watch, choices, kd_table_get_status(session->table, row),
                           kd_table_get_message(session->table, row));
    for (guint i = winners->len; i-- > 0;)
      if (kd_table_has_choices(session->table, row, winners->pdata[i]))
        g_ptr_array_remove_index(winners, i);
    /* Losers are judged against the latest best. */
    for (GList *item = stage->in_flight.head; item; item = item->next)
      ((KdTrial *)item->data)->request.sampling = session->request.sampling;
  }
}

static gboolean start_next(Stage *stage, GError **error) {
  KdSession *session = stage->session;
  g_autoptr(KdTrial) trial = choose_next(stage);
  stage->is_exhausted = !trial;
  if (trial)
    kd_early_builds_take(stage->task->early_builds, &trial);
  if (!trial || !kd_history_look_up(session, trial, error))
    return !trial;
  if (trial->result)
    return kd_session_add(session, g_steal_pointer(&trial), error);
  trial->shares_measurement = TRUE;
  session->evaluator->kind->submit(session->evaluator, trial);
  g_queue_push_tail(&stage->in_flight, g_steal_pointer(&trial));
  return TRUE;
}

/* TRUE if the trial has been submitted again. It keeps its verdict, and gains samples and figures.
 */
static gboolean time_if_wrong(Stage *stage, KdTrial *trial) {
  KdSession *session = stage->session;
  const KdResult *wrong = g_hash_table_lookup(stage->wrong, trial);
  KdResult *result = trial->result;
  if (wrong && kd_trial_is_correct(trial)) {
    result->status = wrong->status;
    result->cause = wrong->cause;
    g_free(result->message);
    result->message = g_strdup(wrong->message);
    result->time_ms = wrong->time_ms;
  }
  if (g_hash_table_remove(stage->wrong, trial) || !session->context->options->times_wrong ||
      trial->is_control || result->cause != KD_CAUSE_OUTPUT)
    return FALSE;
  g_hash_table_insert(stage->wrong, trial, g_steal_pointer(&trial->result));
  trial->request.check = KD_CHECK_NONE;
  session->evaluator->kind->submit(session->evaluator, trial);
  return TRUE;
}

static gboolean collect_next(Stage *stage, GError **error) {
  KdEvaluator *evaluator = stage->session->evaluator;
  KdTrial *trial = NULL;
  if (!evaluator->kind->collect(evaluator, &trial, error))
    return FALSE;
  if (trial && time_if_wrong(stage, trial))
    return TRUE;
  stage->n_measured += g_queue_remove(&stage->in_flight, trial);
  return !trial || kd_drift_watch_receive(stage->drift, trial, error);
}

static void report_progress(const Stage *stage) {
  KdSession *session = stage->session;
  double now_s = kd_context_get_seconds(session->context);
  KdProgress progress = {KD_PHASE_SEARCHING, count_done(stage), stage->task->planned,
                         (double)count_done(stage) / (double)stage->task->planned, NAN};
  if (stage->n_measured >= RESULTS_BEFORE_FORECAST)
    progress.seconds_left = (now_s - stage->start_s) / (double)stage->n_measured *
                            (double)(progress.planned - progress.done);
  if (session->budget.seconds > 0) {
    double spent = MIN(kd_session_get_seconds(session) / session->budget.seconds, 1);
    progress.fraction = MAX(progress.fraction, spent);
    /* The evaluator's clock need not be the wall's. */
    if (spent > 0)
      progress.seconds_left = fmin(progress.seconds_left, now_s / spent - now_s);
  }
  kd_context_report(session->context, progress);
}

static gboolean has_time(const Stage *stage) {
  const KdSession *session = stage->session;
  return session->budget.seconds <= 0 || count_done(stage) == 0 ||
         kd_session_get_ms_left(session) >
             (stage->task->has_finals ? kd_finals_get_reserve(session) : 0);
}

static gboolean run_search(Stage *stage, GError **error) {
  KdSession *session = stage->session;
  KdContext *context = session->context;
  gboolean looks_far_ahead =
      session->budget.seconds <= 0 && kd_search_is_foregone(stage->task->search);
  while (has_time(stage)) {
    tell_search(stage);
    report_progress(stage);
    if (g_cancellable_set_error_if_cancelled(context->cancellable, error) ||
        !(context->options->keep_going || kd_failure_watch_check(stage->watch, error)))
      return FALSE;
    gboolean wants_more = !stage->is_exhausted && count_places_left(stage) > 0;
    if (!wants_more && stage->in_flight.length == 0)
      break;
    gboolean starts = wants_more && !kd_context_is_paused(context) &&
                      session->evaluator->kind->has_room(session->evaluator, looks_far_ahead);
    if (!(starts ? start_next(stage, error) : collect_next(stage, error)))
      return FALSE;
  }
  return TRUE;
}

/* Those that a time limit, a stop or the smallest of budgets has left out. */
static gboolean add_earlier_winners(KdSession *session, const GPtrArray *winners,
                                    gboolean may_measure, GError **error) {
  for (guint i = 0; i < winners->len; i++) {
    if (kd_table_find_row(session->table, winners->pdata[i]) != KD_NO_ROW)
      continue;
    g_autoptr(KdTrial) trial = kd_session_make_trial(session, winners->pdata[i]);
    if (!kd_history_look_up(session, trial, error) ||
        (!trial->result && may_measure &&
         !kd_evaluator_measure(session->evaluator, trial, error)) ||
        (trial->result && !kd_session_add(session, g_steal_pointer(&trial), error)))
      return FALSE;
  }
  return TRUE;
}

gboolean kd_stage_search(KdSession *session, const KdSearchTask *task, GError **error) {
  g_autoptr(KdFailureWatch) watch = kd_failure_watch_new(session->space, task->search);
  g_autoptr(KdDriftWatch) drift = kd_drift_watch_new(session);
  g_autoptr(GHashTable) wrong =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)kd_result_free);
  Stage stage = {session, task,           watch,
                 drift,   .wrong = wrong, .start_s = kd_context_get_seconds(session->context)};
  double start_s = kd_session_get_seconds(session);
  gboolean succeeded = run_search(&stage, error);
  session->search_ms = 1000 * (kd_session_get_seconds(session) - start_s);
  for (KdTrial *trial; (trial = g_queue_pop_head(&stage.in_flight));) {
    if (trial->runners_lost > 0)
      kd_history_remember_suspect(session, trial);
    session->evaluator->kind->withdraw(session->evaluator, trial);
    kd_trial_free(trial);
  }
  succeeded = succeeded && kd_drift_watch_finish(drift, error);
  g_clear_pointer(&drift, kd_drift_watch_free);
  if (!add_earlier_winners(session, task->earlier_winners, succeeded, succeeded ? error : NULL) ||
      !succeeded)
    return FALSE;
  if (kd_search_has_dried_up(task->search))
    kd_context_notify(session->context,
                      _("Gains have dried up, so the search stopped after %u configurations. To go "
                        "on, give it a budget or choose the exhaustive strategy."),
                      kd_table_get_n_rows(session->table));
  return TRUE;
}
