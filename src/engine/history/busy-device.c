#include <glib/gi18n.h>
#include <math.h>

#include "base/text.h"
#include "engine/history/history.h"

/* The finals take in what is within about this factor of the best, and measure it afresh. */
static const double AGREEING_FACTOR = 1.3;
/* A short launch differs by more than that from one process to the next, with where its threads
 * and its memory land. */
static const double CPU_JITTER_MS = 0.1;
static const double GPU_JITTER_MS = 0.005;
/* Only the paces of the latest runs are tried, since each may cost a measurement. */
enum { MOST_PACES_TRIED = 4 };

gboolean kd_times_disagree(KdSummary a, KdSummary b, const KdDevice *device) {
  KdSummary fast = a.median < b.median ? a : b;
  KdSummary slow = a.median < b.median ? b : a;
  double jitter_ms = device->is_cpu ? CPU_JITTER_MS : GPU_JITTER_MS;
  return slow.median > AGREEING_FACTOR * fast.median + jitter_ms && slow.low > fast.high;
}

static gboolean find_correct(KdSession *session, const KdChoice *choices, KdResult **result,
                             GError **error) {
  if (!kd_store_find_result(session->store, session->run, choices, result, error))
    return FALSE;
  if (*result && (*result)->status != KD_STATUS_CORRECT)
    g_clear_pointer(result, kd_result_free);
  return TRUE;
}

/* Sets `stored` to a result of the run's pace that can be timed again, or to NULL. It is the
 * baseline's or, where that has changed or fails, any that worked and is still in the space. */
static gboolean find_stored_time(KdSession *session, const GPtrArray *earlier,
                                 const KdTrial *baseline, KdResult **stored, GError **error) {
  if (kd_trial_is_correct(baseline) && !find_correct(session, baseline->choices, stored, error))
    return FALSE;
  for (guint i = 0; i < earlier->len && !*stored; i++) {
    if (((const KdRun *)earlier->pdata[i])->pace != session->run->pace)
      continue;
    g_autoptr(KdTable) table = kd_store_load_table(session->store, earlier->pdata[i], error);
    if (!table)
      return FALSE;
    for (guint row = 0; !*stored && row < kd_table_get_n_rows(table); row++) {
      g_autofree KdChoice *choices = kd_table_translate_row(table, row, session->space);
      if (choices && kd_table_get_status(table, row) == KD_STATUS_CORRECT &&
          !find_correct(session, choices, stored, error))
        return FALSE;
    }
  }
  return TRUE;
}

/* Sets `now` to the first reading that agrees with the stored one, or else the last; NAN after a
 * failure. */
static gboolean time_again(KdSession *session, const KdResult *stored, const KdTrial *baseline,
                           KdSummary *now, GError **error) {
  guint readings = kd_trial_is_of(baseline, stored->choices) && kd_trial_is_correct(baseline);
  *now = baseline->result->time_ms;
  g_autoptr(KdTrial) trial = kd_session_make_trial(session, stored->choices);
  trial->request = (KdMeasureRequest){.sampling = session->request.sampling};
  for (; readings == 0 || (readings < KD_READINGS_TO_DISAGREE &&
                           kd_times_disagree(*now, stored->time_ms, session->run->device));
       readings++) {
    if (!kd_evaluator_measure(session->evaluator, trial, error))
      return FALSE;
    *now = trial->result->time_ms;
  }
  return TRUE;
}

static char *explain(const KdSession *session, const KdResult *stored, KdSummary now) {
  g_autofree char *name = kd_configuration_to_text(session->run->parameters, stored->choices);
  g_autofree char *now_text = kd_text_from_ms(now.median);
  g_autofree char *then_text = kd_text_from_ms(stored->time_ms.median);
  return g_strdup_printf(_("%s takes %s now, but took %s before. The device was busy then, or is "
                           "now, so stored times are not reused."),
                         name, now_text, then_text);
}

gboolean kd_history_choose_pace(KdSession *session, const GPtrArray *earlier,
                                const KdTrial *baseline, GError **error) {
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  g_autofree char *reason = NULL;
  guint unused = 0;
  for (guint i = 0; i < earlier->len; i++) {
    guint pace = ((const KdRun *)earlier->pdata[i])->pace;
    unused = MAX(unused, pace + 1);
    if (g_hash_table_size(tried) == MOST_PACES_TRIED ||
        !g_hash_table_add(tried, GUINT_TO_POINTER(pace)))
      continue;
    session->run->pace = pace;
    g_autoptr(KdResult) stored = NULL;
    KdSummary now = {NAN, NAN, NAN};
    if (!find_stored_time(session, earlier, baseline, &stored, error) ||
        (stored && !time_again(session, stored, baseline, &now, error)))
      return FALSE;
    /* Where nothing worked, as nothing has yet, there are no times to disagree. */
    if (!stored && !kd_trial_is_correct(baseline))
      return TRUE;
    if (!stored || isnan(now.median))
      continue;
    if (!kd_times_disagree(now, stored->time_ms, session->run->device))
      return TRUE;
    reason = reason ?: explain(session, stored, now);
  }
  session->run->pace = unused;
  if (reason && !session->context->options->fresh)
    kd_context_notify(session->context, "%s", reason);
  return TRUE;
}
