/* The last stage of a run: the leaders and the baseline are checked again, then raced. */

#include <glib/gi18n.h>
#include <math.h>

#include "base/text.h"
#include "engine/history/history.h"
#include "engine/stages/finals/admission.h"
#include "engine/stages/finals/retest.h"
#include "engine/stages/stages.h"
#include "results/series.h"
#include "stats/race.h"

/* A power window takes seconds, so a long list of ties is not measured to its end. */
enum { MOST_POWER_WINDOWS = 6 };
/* One visit beyond the bound may be an outlier; this many in a row are not. */
enum { BREACHES_TO_LEAVE = 3 };
/* From this share of the finals, and this much in all, other programs' work is more than noise. */
static const double CROWDED_SHARE = 0.2;
static const double LEAST_CROWDED_MS = 300;

typedef struct {
  KdSession *session;
  double race_budget_ms; /* each time that the finals are held */
  double budget_ms;      /* for each step that follows the race */
  KdVisitKind visit;
  GArray *rematch; /* the rows to race after an upset, until that race starts */
  gboolean was_upset;
  double raced_ms, crowded_ms; /* wall time, and the part that other programs took */
} Stage;

static void report_progress(const KdSession *session, double fraction) {
  guint rows = kd_table_get_n_rows(session->table);
  kd_context_report(session->context, (KdProgress){KD_PHASE_FINALS, rows, rows, fraction, NAN});
}

static double get_race_budget(const Stage *stage) {
  return MIN(stage->race_budget_ms, kd_finals_get_race_budget(stage->session));
}

static gboolean is_newly_out_of_bounds(const KdRetest *retest) {
  return isnan(retest->cost) && !isnan(kd_session_get_cost(retest->session, retest->row));
}

static gboolean run_race(Stage *stage, const GPtrArray *retests, KdRace *race, GError **error) {
  for (guint index; kd_race_next(race, &index);) {
    KdRetest *retest = retests->pdata[index];
    double start_s = kd_session_get_seconds(stage->session);
    guint visits = 0;
    do {
      if (!kd_retest_visit(retest, stage->visit, error))
        return FALSE;
    } while (is_newly_out_of_bounds(retest) && ++visits < BREACHES_TO_LEAVE);
    double spent_ms = 1000 * (kd_session_get_seconds(stage->session) - start_s);
    stage->raced_ms += spent_ms;
    stage->crowded_ms += retest->trial->measured ? retest->trial->measured->crowded_ms : 0;
    kd_race_report(race, retest->cost, spent_ms);
    kd_retest_show_lap(retest);
    report_progress(stage->session, kd_race_get_progress(race));
  }
  return TRUE;
}

static gboolean measure_power(const GPtrArray *retests, const KdRetest *winner, GError **error) {
  const KdSession *session = winner->session;
  if (!session->run->device->sensor || g_strcmp0(session->context->options->power, "none") == 0)
    return TRUE;
  guint windows = 0;
  for (guint i = 0; i < retests->len; i++) {
    KdRetest *retest = retests->pdata[i];
    gboolean is_wanted =
        retest == winner || retest->row == session->baseline_row ||
        (windows++ < MOST_POWER_WINDOWS - 2 && kd_session_get_ms_left(session) > 0);
    if (is_wanted && !retest->has_failed && retest->power_visits->len == 0 &&
        !kd_retest_visit(retest, KD_VISIT_POWER, error))
      return FALSE;
  }
  return TRUE;
}

static void name_finalists(const GPtrArray *retests, const KdRetest *winner, const KdRace *race) {
  const KdSession *session = winner->session;
  gboolean has_baseline = session->baseline_row == KD_NO_ROW;
  for (guint i = 0; i < retests->len; i++) {
    const KdRetest *retest = retests->pdata[i];
    if (retest->has_failed)
      continue;
    /* Between identical builds the race saw only noise. Another objective may read parameters. */
    gboolean ties =
        kd_race_ties(race, i) || (retest != winner && kd_goal_is_fastest(session->run->goal) &&
                                  kd_trials_have_identical_builds(retest->trial, winner->trial));
    if (!ties && !kd_retest_has_own_time(retest))
      continue;
    KdFinalist *finalist = kd_retest_to_finalist(retest);
    finalist->ties = ties;
    has_baseline |= finalist->is_baseline;
    g_ptr_array_insert(session->run->finalists, retest == winner ? 0 : -1, finalist);
  }
  if (!has_baseline &&
      kd_table_get_status(session->table, session->baseline_row) == KD_STATUS_CORRECT) {
    KdFinalist *baseline = kd_finalist_new();
    baseline->row = session->baseline_row;
    baseline->is_baseline = TRUE;
    baseline->time_ms = kd_table_get_time(session->table, baseline->row);
    g_ptr_array_add(session->run->finalists, baseline);
  }
}

/* Without a winner, the search's figures would stand, and offer a row that broke the bound here. */
static gboolean record_breaches(const GPtrArray *retests, gboolean *found_any, GError **error) {
  for (guint i = 0; i < retests->len; i++) {
    const KdRetest *retest = retests->pdata[i];
    if (!is_newly_out_of_bounds(retest))
      continue;
    *found_any = TRUE;
    if (!kd_session_put(retest->session, retest->row, retest->trial, error))
      return FALSE;
  }
  return TRUE;
}

/* A leader that was only lucky in the search, or has failed since, has kept out rows that now look
 * better than the winner. They race beside all that are left of this race: after luck, only once.
 */
static gboolean call_rematch(Stage *stage, const GArray *rows, const GPtrArray *retests,
                             const KdRetest *winner) {
  double expected_cost = kd_session_get_cost(stage->session, g_array_index(rows, guint, 0));
  gboolean leader_stands = !isnan(expected_cost);
  if (leader_stands && (stage->was_upset || !kd_race_is_upset(expected_cost, winner->least_cost)))
    return FALSE;
  g_autoptr(GArray) contenders = kd_admission_describe(stage->session);
  g_autoptr(GArray) challengers =
      kd_admission_choose(contenders, rows, winner->least_cost, get_race_budget(stage));
  if (challengers->len == 0)
    return FALSE;
  for (guint i = 0; i < retests->len; i++) {
    const KdRetest *retest = retests->pdata[i];
    if (!retest->has_failed)
      g_array_append_val(challengers, retest->row);
  }
  stage->rematch = g_steal_pointer(&challengers);
  stage->was_upset |= leader_stands;
  return TRUE;
}

/* Each step may find the winner at fault. The cache comes last, as it states the final times. */
static gboolean examine_winner(const GPtrArray *retests, KdRetest *winner, double budget_ms,
                               GError **error) {
  return kd_retest_check_thoroughly(winner, budget_ms, error) &&
         (winner->has_failed || measure_power(retests, winner, error)) &&
         (winner->has_failed || kd_retests_race_other_cache(retests, winner, budget_ms, error));
}

static KdRace *make_race(const KdSession *session, const GArray *contenders, const GArray *rows,
                         double budget_ms) {
  KdRace *race = kd_race_new(rows->len, budget_ms, session->run->seed);
  for (guint i = 0; i < rows->len; i++) {
    guint row = g_array_index(rows, guint, i);
    kd_race_introduce(race, i, g_array_index(contenders, KdContender, row),
                      row == session->baseline_row);
  }
  return race;
}

/* Sets `must_repeat` if a failure or an upset may have changed who deserves a place. */
static gboolean hold_finals(Stage *stage, gboolean *must_repeat, GError **error) {
  KdSession *session = stage->session;
  double start_s = kd_session_get_seconds(session);
  double budget_ms = get_race_budget(stage);
  g_autoptr(GArray) contenders = kd_admission_describe(session);
  g_autoptr(GArray) rows = g_steal_pointer(&stage->rematch)
                               ?: kd_admission_choose(contenders, NULL, INFINITY, budget_ms);
  *must_repeat = FALSE;
  if (rows->len == 0)
    return TRUE;
  double guests_ms = kd_admission_add_guests(
      session, contenders, rows, MIN(stage->budget_ms, kd_session_get_ms_left(session)));
  /* A slow baseline is not to take the time that the leaders need. */
  budget_ms += session->budget.seconds > 0 ? 0 : guests_ms;
  g_autoptr(GPtrArray) retests = kd_retests_build(session, rows, error);
  if (!retests || (*must_repeat = kd_retests_count_failures(retests) > 0))
    return retests != NULL;

  budget_ms -= 1000 * (kd_session_get_seconds(session) - start_s);
  g_autoptr(KdRace) race = make_race(session, contenders, rows, budget_ms);
  if (!run_race(stage, retests, race, error))
    return FALSE;
  if (kd_race_get_winner(race) < 0) {
    *must_repeat = kd_retests_count_failures(retests) > 0;
    return record_breaches(retests, must_repeat, error);
  }
  KdRetest *winner = retests->pdata[kd_race_get_winner(race)];
  if ((*must_repeat = call_rematch(stage, rows, retests, winner)))
    return TRUE;
  if (!examine_winner(retests, winner, stage->budget_ms, error))
    return FALSE;
  if (!(*must_repeat = winner->has_failed))
    name_finalists(retests, winner, race);
  return TRUE;
}

/* Rounds cancel drift, but a device that is shared or hot throughout can favour other code. The
 * search's least time is a lucky one, so only intervals that lie well apart are evidence. */
static void warn_of_slow_finals(const KdSession *session) {
  const GPtrArray *finalists = session->run->finalists;
  if (finalists->len == 0 || !kd_goal_is_fastest(session->run->goal))
    return;
  KdSummary best = {INFINITY};
  for (guint i = 0; i < finalists->len; i++) {
    KdSummary time = kd_table_get_time(session->table, ((KdFinalist *)finalists->pdata[i])->row);
    best = time.median < best.median ? time : best;
  }
  const KdFinalist *winner = finalists->pdata[0];
  if (!kd_race_is_upset(best.high, winner->time_ms.low))
    return;
  g_autofree char *won = kd_text_from_ms(winner->time_ms.median);
  g_autofree char *searched = kd_text_from_ms(best.median);
  g_autofree char *text = g_strdup_printf(
      _("The winner took %s in the finals, but the search’s best took %s. If the "
        "device was busy or hot, tune again once it is idle: another may then win."),
      won, searched);
  g_autofree char *size = kd_size_to_text(kd_run_get_size(session->run));
  g_autofree char *place = session->run->n_sizes ? g_strdup_printf(_("At size %s: "), size) : NULL;
  kd_context_notify(session->context, "%s%s", place ?: "", text);
}

/* A load that lasts through the whole run leaves no two times to disagree. */
static void warn_of_crowding(const Stage *stage) {
  if (stage->crowded_ms > MAX(CROWDED_SHARE * stage->raced_ms, LEAST_CROWDED_MS))
    kd_context_notify(stage->session->context,
                      _("Other programs had the processor for %.0f%% of the finals. Tune again "
                        "once it is idle: another configuration may then win."),
                      100 * stage->crowded_ms / stage->raced_ms);
}

gboolean kd_stage_finals(KdSession *session, GError **error) {
  guint n_earlier_changes = session->evaluator->n_device_changes;
  if (!kd_stage_front(session, error))
    return FALSE;
  if (session->evaluator->n_device_changes != n_earlier_changes)
    g_ptr_array_set_size(session->run->finalists, 0);
  if (session->run->finalists->len > 0)
    return TRUE;
  Stage stage = {session, kd_finals_get_race_budget(session), kd_finals_get_budget(session),
                 kd_scorer_needs_power(session->scorer) ? KD_VISIT_POWER : KD_VISIT_TIME};
  report_progress(session, 0);
  for (gboolean must_repeat = TRUE; must_repeat;) {
    guint n_device_changes = session->evaluator->n_device_changes;
    KdScorer *scorer = session->scorer;
    g_autoptr(KdScorer) tiebreaker = kd_table_make_tiebreaker(session->table, scorer);
    session->scorer = tiebreaker ?: scorer;
    gboolean is_held = hold_finals(&stage, &must_repeat, error);
    session->scorer = scorer;
    if (!is_held || (!must_repeat && !kd_stage_front(session, error)))
      return FALSE;
    /* Times from two devices decide nothing. */
    if (session->evaluator->n_device_changes != n_device_changes) {
      g_ptr_array_set_size(session->run->finalists, 0);
      must_repeat = TRUE;
    }
  }
  warn_of_slow_finals(session);
  warn_of_crowding(&stage);
  return TRUE;
}

/* The device may have changed in a way that the baseline does not feel. */
static gboolean time_winner_again(KdRetest *retest, const KdFinalist *winner, gboolean *agrees,
                                  GError **error) {
  for (guint i = 0; i < KD_READINGS_TO_DISAGREE && !*agrees && !retest->has_failed; i++) {
    if (!kd_retest_visit(retest, KD_VISIT_TIME, error))
      return FALSE;
    *agrees = !kd_times_disagree(retest->trial->result->time_ms, winner->time_ms,
                                 retest->session->run->device);
  }
  return TRUE;
}

gboolean kd_stage_keep_finals(KdSession *session, const KdRun *resumed, const KdTable *table,
                              GError **error) {
  if (!kd_history_finals_still_hold(session, resumed, table))
    return TRUE;
  /* The winner, and all that could be the compromise. */
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint));
  g_array_append_val(rows, ((const KdFinalist *)resumed->finalists->pdata[0])->row);
  for (guint i = 0; i < resumed->slowdowns->len; i++) {
    guint row = g_array_index(resumed->slowdowns, KdSlowdown, i).row;
    if (!kd_rows_have(rows, row) && row < kd_table_get_n_rows(table))
      g_array_append_val(rows, row);
  }
  g_autoptr(GPtrArray) retests = kd_retests_begin(session, rows, error);
  gboolean agrees = FALSE;
  if (!retests ||
      !time_winner_again(retests->pdata[0], resumed->finalists->pdata[0], &agrees, error) ||
      (agrees && kd_retests_count_failures(retests) == 0 &&
       !kd_retest_check_thoroughly(retests->pdata[0], kd_finals_get_budget(session), error)))
    return FALSE;
  if (!agrees || kd_retests_count_failures(retests) > 0)
    return TRUE;
  for (guint i = 0; i < resumed->finalists->len; i++)
    g_ptr_array_add(session->run->finalists, kd_finalist_copy(resumed->finalists->pdata[i]));
  g_array_append_vals(session->run->slowdowns, resumed->slowdowns->data, resumed->slowdowns->len);
  return TRUE;
}
