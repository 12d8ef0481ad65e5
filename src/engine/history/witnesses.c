#include "engine/history/witnesses.h"

/* Of a time budget. */
static const double TIME_SHARE = 0.1;

GPtrArray *kd_witnesses_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)kd_trial_free);
}

gboolean kd_witnesses_hear(KdSession *session, const GPtrArray *witnesses, GError **error) {
  KdTrial **trials = (KdTrial **)witnesses->pdata;
  if (session->budget.seconds <= 0)
    return kd_evaluator_measure_all(session->evaluator, trials, witnesses->len, error);
  double kept_ms = (1 - TIME_SHARE) * kd_session_get_ms_left(session);
  for (guint i = 0; i < witnesses->len && kd_session_get_ms_left(session) > kept_ms; i++)
    if (!kd_evaluator_measure(session->evaluator, trials[i], error))
      return FALSE;
  return TRUE;
}
