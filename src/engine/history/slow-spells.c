/* A load that came and went during an earlier run has left times that are too long, beside a
 * baseline that agrees. Reused, they would keep the best configuration out of the finals. */

#include <glib/gi18n.h>
#include <math.h>

#include "engine/history/history.h"
#include "engine/history/witnesses.h"

enum { RESULTS_PER_WITNESS = 8, FEWEST_WITNESSES = 3, MOST_RUNS_READ = 16 };
/* The load was not the same all through its spell. */
static const double UNEVEN_FACTOR = 2;

typedef struct {
  guint32 id; /* which rises with the time of measuring */
  KdSummary time_ms;
  GBytes *choices;
} Stored;

static void stored_clear(gpointer stored) {
  g_bytes_unref(((Stored *)stored)->choices);
}

static char *name_note(const KdRun *run) {
  return g_strdup_printf("slow results of run %" G_GINT64_FORMAT, run->id);
}

void kd_history_remember_slow_spells(KdSession *session) {
  g_autoptr(GString) ids = g_string_new(NULL);
  for (guint row = 0; row < session->slowness->len; row++) {
    KdSummary time = kd_table_get_time(session->table, row);
    double idle_ms = time.median / fmax(g_array_index(session->slowness, float, row), 1);
    if (kd_times_disagree(time, (KdSummary){idle_ms, idle_ms, idle_ms}, session->run->device))
      g_string_append_printf(ids, "%u ", kd_table_get_id(session->table, row));
  }
  g_autofree char *key = name_note(session->run);
  if (ids->len > 0)
    kd_store_put_note(session->store, key, ids->str, NULL);
}

/* Those that a run had found to be slow, and was stopped before its finals could make up for it. */
static gboolean recall_slow_spells(KdSession *session, const KdRun *run, GError **error) {
  g_autofree char *key = name_note(run);
  g_autofree char *text = NULL;
  if (!kd_store_load_note(session->store, key, &text, error))
    return FALSE;
  g_auto(GStrv) ids = g_strsplit(text ?: "", " ", -1);
  for (char **id = ids; *id && **id; id++)
    g_hash_table_add(session->slow_results, GUINT_TO_POINTER(g_ascii_strtoull(*id, NULL, 10)));
  return TRUE;
}

static void add_rows(const KdSession *session, const KdTable *table, GHashTable *seen,
                     GArray *stored) {
  for (guint row = 0; row < kd_table_get_n_rows(table); row++) {
    KdChoice *choices = kd_table_translate_row(table, row, session->space);
    if (!choices)
      continue;
    GBytes *key = g_bytes_new_take(choices, session->run->parameters->len * sizeof *choices);
    gboolean is_baseline = kd_table_has_choices(session->table, session->baseline_row, choices);
    /* Those have a rule of their own. */
    gboolean was_shared = !isnan(kd_table_get_number(table, row, KD_FIGURE_SHARED_DEVICE));
    if (g_hash_table_add(seen, key) && !is_baseline && !was_shared &&
        kd_table_get_status(table, row) == KD_STATUS_CORRECT) {
      Stored item = {kd_table_get_id(table, row), kd_table_get_time(table, row), g_bytes_ref(key)};
      g_array_append_val(stored, item);
    }
  }
}

static int compare_ids(gconstpointer a, gconstpointer b) {
  guint32 left = ((const Stored *)a)->id, right = ((const Stored *)b)->id;
  return (left > right) - (left < right);
}

/* The times that the run could reuse, in the order of their measuring. */
static gboolean list_stored(KdSession *session, GArray *stored, GError **error) {
  g_autoptr(GPtrArray) runs = kd_store_list_runs(session->store, error);
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  const KdRun *own = session->run;
  for (guint i = runs ? runs->len : 0, n_read = 0; i-- > 0;) {
    const KdRun *run = runs->pdata[i];
    if (run->id == own->id || run->pace != own->pace ||
        g_strcmp0(run->fingerprint, own->fingerprint) != 0)
      continue;
    if (!recall_slow_spells(session, run, error))
      return FALSE;
    if (n_read++ >= MOST_RUNS_READ || g_hash_table_size(seen) >= kd_space_get_valid(session->space))
      continue;
    g_autoptr(KdTable) table = kd_store_load_table(session->store, run, error);
    if (!table)
      return FALSE;
    add_rows(session, table, seen, stored);
  }
  g_array_sort(stored, compare_ids);
  return runs != NULL;
}

/* The witnesses are spread evenly. The last result is one, and the baseline came before all. */
static guint locate_witness(const GArray *stored, guint index, guint count) {
  return (guint)((guint64)(index + 1) * stored->len / count - 1);
}

/* What would lose by far in any case is not worth measuring again. */
static guint doubt(KdSession *session, const GArray *stored, guint first, guint end,
                   double slowness) {
  const Stored *all = (const Stored *)stored->data;
  double best_ms = INFINITY;
  for (guint i = 0; i < stored->len && kd_goal_is_fastest(session->run->goal); i++)
    best_ms = fmin(best_ms, all[i].time_ms.median);
  guint count = 0;
  for (guint i = first; i < end; i++)
    if (all[i].time_ms.median <= UNEVEN_FACTOR * slowness * best_ms)
      count += g_hash_table_add(session->slow_results, GUINT_TO_POINTER(all[i].id));
  return count;
}

gboolean kd_history_find_slow_spells(KdSession *session, guint64 planned, GError **error) {
  if (session->context->options->fresh || !session->run->fingerprint)
    return TRUE;
  g_autoptr(GArray) stored = g_array_new(FALSE, FALSE, sizeof(Stored));
  g_array_set_clear_func(stored, stored_clear);
  if (!list_stored(session, stored, error))
    return FALSE;
  const Stored *all = (const Stored *)stored->data;
  guint wanted = (guint)MIN(stored->len, planned);
  guint count =
      MIN(CLAMP(wanted / RESULTS_PER_WITNESS, FEWEST_WITNESSES, KD_MOST_WITNESSES), wanted);
  g_autoptr(GPtrArray) witnesses = kd_witnesses_new();
  for (guint i = 0; i < count; i++) {
    GBytes *choices = all[locate_witness(stored, i, count)].choices;
    KdTrial *trial = kd_session_make_trial(session, g_bytes_get_data(choices, NULL));
    trial->request = (KdMeasureRequest){.sampling = session->request.sampling};
    g_ptr_array_add(witnesses, trial);
  }
  if (!kd_witnesses_hear(session, witnesses, error))
    return FALSE;

  guint n_doubted = 0;
  for (guint i = 0; i < count; i++) {
    const KdResult *now = ((const KdTrial *)witnesses->pdata[i])->result;
    KdSummary then = all[locate_witness(stored, i, count)].time_ms;
    /* Noise makes nothing faster, so one reading will do. A stored time that is too short gets its
     * row into the finals, which put it right. */
    if (now && now->time_ms.median < then.median &&
        kd_times_disagree(now->time_ms, then, session->run->device))
      n_doubted += doubt(session, stored, i > 0 ? locate_witness(stored, i - 1, count) + 1 : 0,
                         i + 1 < count ? locate_witness(stored, i + 1, count) : stored->len,
                         then.median / now->time_ms.median);
  }
  if (n_doubted > 0)
    kd_context_notify(session->context,
                      ngettext("%u stored time is from a busy spell, and is not reused.",
                               "%u stored times are from a busy spell, and are not reused.",
                               n_doubted),
                      n_doubted);
  return TRUE;
}
