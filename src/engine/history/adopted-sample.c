/* A recording does not say which source it is of, or how busy its device was. An edit may bear on
 * just one value of a parameter, so the witnesses have all values among them, as far as they go. */

#include <glib/gi18n.h>

#include "engine/history/history.h"
#include "engine/history/witnesses.h"

/* What is known of one value of one parameter. */
typedef enum { UNSEEN, HAS_WITNESS, REFUTED, CONFIRMED } Standing;

/* Of the results that worked, or of those that failed. */
typedef struct {
  GPtrArray *results;   /* of KdResult, borrowed */
  GHashTable *values;   /* each one's Standing */
  GPtrArray *witnesses; /* of KdTrial */
} Sample;

static void sample_clear(Sample *sample) {
  g_ptr_array_unref(sample->results);
  g_hash_table_unref(sample->values);
  g_ptr_array_unref(sample->witnesses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static gpointer name_value(const KdResult *result, guint parameter) {
  return GSIZE_TO_POINTER((gsize)result->choices[parameter] * result->n_choices + parameter);
}

static Standing get_standing(const Sample *sample, const KdResult *result, guint parameter) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(sample->values, name_value(result, parameter)));
}

static guint count_values(const Sample *sample, const KdResult *result, Standing standing) {
  guint count = 0;
  for (guint i = 0; i < result->n_choices; i++)
    count += get_standing(sample, result, i) == standing;
  return count;
}

static void raise_values(Sample *sample, const KdResult *result, Standing standing) {
  for (guint i = 0; i < result->n_choices; i++)
    if (get_standing(sample, result, i) < standing)
      g_hash_table_insert(sample->values, name_value(result, i), GUINT_TO_POINTER(standing));
}

/* FALSE once every value has one. */
static gboolean add_witness(KdSession *session, Sample *sample) {
  const KdResult *chosen = NULL;
  for (guint i = 0, most = 0; i < sample->results->len; i++) {
    guint count = count_values(sample, sample->results->pdata[i], UNSEEN);
    chosen = count > most ? sample->results->pdata[i] : chosen;
    most = MAX(most, count);
  }
  if (!chosen)
    return FALSE;
  raise_values(sample, chosen, HAS_WITNESS);
  KdTrial *trial = kd_session_make_trial(session, chosen->choices);
  trial->request =
      (KdMeasureRequest){.check = session->request.check, .sampling = session->request.sampling};
  g_ptr_array_add(sample->witnesses, trial);
  return TRUE;
}

static gboolean confirms(const KdSession *session, const KdResult *now, const KdResult *then) {
  return (now->status == KD_STATUS_CORRECT) == (then->status == KD_STATUS_CORRECT) &&
         !kd_times_disagree(now->time_ms, then->time_ms, session->run->device);
}

static gboolean judge(KdSession *session, Sample *sample, guint *n_dropped, GError **error) {
  int balance = 0;
  g_autoptr(GPtrArray) refuted = g_ptr_array_new();
  for (guint i = 0; i < sample->witnesses->len; i++) {
    KdTrial *trial = sample->witnesses->pdata[i];
    if (!trial->result)
      continue;
    g_autoptr(KdResult) then = kd_adopted_find(session->adopted, trial->choices);
    for (guint readings = 1; readings < KD_READINGS_TO_DISAGREE &&
                             trial->result->time_ms.median > then->time_ms.median &&
                             !confirms(session, trial->result, then);
         readings++)
      if (!kd_evaluator_measure(session->evaluator, trial, error))
        return FALSE;
    gboolean holds = confirms(session, trial->result, then);
    raise_values(sample, then, holds ? CONFIRMED : REFUTED);
    balance += holds ? 1 : -1;
    if (!holds)
      g_ptr_array_add(refuted, trial->choices);
  }
  for (guint i = 0; i < sample->results->len; i++) {
    const KdResult *result = sample->results->pdata[i];
    if (balance < 0 || count_values(sample, result, REFUTED) > 0)
      *n_dropped += kd_adopted_drop(session->adopted, result->choices);
  }
  for (guint i = 0; i < refuted->len; i++)
    *n_dropped += kd_adopted_drop(session->adopted, refuted->pdata[i]);
  return TRUE;
}

static gboolean try_sample(KdSession *session, gboolean of_failures, guint *n_dropped,
                           GError **error) {
  g_auto(Sample) sample = {g_ptr_array_new(), g_hash_table_new(NULL, NULL), kd_witnesses_new()};
  g_autoptr(GList) results = kd_adopted_list(session->adopted);
  for (const GList *item = results; item; item = item->next) {
    const KdResult *result = item->data;
    if ((result->status != KD_STATUS_CORRECT) == of_failures &&
        kd_space_contains(session->space, result->choices))
      g_ptr_array_add(sample.results, item->data);
  }
  while (sample.witnesses->len < KD_MOST_WITNESSES && add_witness(session, &sample))
    continue;
  return kd_witnesses_hear(session, sample.witnesses, error) &&
         judge(session, &sample, n_dropped, error);
}

gboolean kd_history_try_adopted(KdSession *session, GError **error) {
  guint n_dropped = 0;
  if (session->adopted && !(try_sample(session, FALSE, &n_dropped, error) &&
                            try_sample(session, TRUE, &n_dropped, error)))
    return FALSE;
  if (n_dropped > 0)
    kd_context_notify(
        session->context,
        ngettext("A sample disagrees with the recorded results, so %u of them is not reused.",
                 "A sample disagrees with the recorded results, so %u of them are not reused.",
                 n_dropped),
        n_dropped);
  return TRUE;
}
