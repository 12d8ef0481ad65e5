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

/* A slow result's id, and the time that an idle device might give it. */
static void append_entry(GString *note, guint32 id, double idle_ms) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(note, "%u:%s ", id, g_ascii_formatd(number, sizeof number, "%g", idle_ms));
}

static gboolean extend_note(KdSession *session, GString *note, GError **error) {
  g_autofree char *key = name_note(session->run);
  g_autofree char *former = NULL;
  return note->len == 0 ||
         (kd_store_load_note(session->store, key, &former, error) &&
          kd_store_put_note(session->store, key, g_string_append(note, former ?: "")->str, error));
}

void kd_history_remember_slow_spells(KdSession *session) {
  g_autoptr(GString) note = g_string_new(NULL);
  for (guint row = 0; row < session->slowness->len; row++) {
    KdSummary time = kd_table_get_time(session->table, row);
    double idle_ms = time.median / fmax(g_array_index(session->slowness, float, row), 1);
    if (kd_times_disagree(time, (KdSummary){idle_ms, idle_ms, idle_ms}, session->run->device))
      append_entry(note, kd_table_get_id(session->table, row), idle_ms);
  }
  extend_note(session, note, NULL);
}

/* Puts in `known` the least idle time that the note gives each id. */
static void read_note(const char *note, GHashTable *known) {
  g_auto(GStrv) entries = g_strsplit(note, " ", -1);
  for (char **entry = entries; *entry && **entry; entry++) {
    char *rest = NULL;
    gpointer id = GUINT_TO_POINTER(g_ascii_strtoull(*entry, &rest, 10));
    double idle_ms = g_ascii_strtod(rest + (*rest == ':'), NULL);
    const double *former_ms = g_hash_table_lookup(known, id);
    if (!former_ms || idle_ms < *former_ms)
      g_hash_table_insert(known, id, g_memdup2(&idle_ms, sizeof idle_ms));
  }
}

static gboolean shares_times(const KdRun *run, const KdRun *own) {
  return run->id != own->id && run->pace == own->pace &&
         g_strcmp0(run->fingerprint, own->fingerprint) == 0;
}

static gboolean recall_slow_spells(KdSession *session, const GPtrArray *runs, GHashTable *known,
                                   GError **error) {
  for (guint i = 0; i < runs->len; i++) {
    g_autofree char *key = name_note(runs->pdata[i]);
    g_autofree char *note = NULL;
    if (shares_times(runs->pdata[i], session->run) &&
        !kd_store_load_note(session->store, key, &note, error))
      return FALSE;
    read_note(note ?: "", known);
  }
  return TRUE;
}

static void add_rows(const KdSession *session, const KdTable *table, GHashTable *known,
                     GHashTable *seen, GArray *stored) {
  for (guint row = 0; row < kd_table_get_n_rows(table); row++) {
    KdChoice *choices = kd_table_translate_row(table, row, session->space);
    if (!choices)
      continue;
    GBytes *key = g_bytes_new_take(choices, session->run->parameters->len * sizeof *choices);
    gboolean is_baseline = kd_table_has_choices(session->table, session->baseline_row, choices);
    /* Those have a rule of their own. */
    gboolean was_shared = !isnan(kd_table_get_number(table, row, KD_FIGURE_SHARED_DEVICE));
    /* As a witness it would accuse new neighbours in every run. */
    gboolean is_known = g_hash_table_contains(known, GUINT_TO_POINTER(kd_table_get_id(table, row)));
    if (g_hash_table_add(seen, key) && !is_baseline && !was_shared && !is_known &&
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

/* The times that the run could reuse, in the order of their measuring, but for those that earlier
 * runs have found to be slow. Those go into `known`. */
static gboolean list_stored(KdSession *session, GArray *stored, GHashTable *known, GError **error) {
  g_autoptr(GPtrArray) runs = kd_store_list_runs(session->store, error);
  if (!runs || !recall_slow_spells(session, runs, known, error))
    return FALSE;
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  for (guint i = runs->len, n_read = 0;
       i-- > 0 && n_read < MOST_RUNS_READ &&
       g_hash_table_size(seen) < kd_space_get_valid(session->space);) {
    if (!shares_times(runs->pdata[i], session->run))
      continue;
    n_read++;
    g_autoptr(KdTable) table = kd_store_load_table(session->store, runs->pdata[i], error);
    if (!table)
      return FALSE;
    add_rows(session, table, known, seen, stored);
  }
  g_array_sort(stored, compare_ids);
  return TRUE;
}

/* The witnesses are spread evenly. The last result is one, and the baseline came before all. */
static guint locate_witness(const GArray *stored, guint index, guint count) {
  return (guint)((guint64)(index + 1) * stored->len / count - 1);
}

/* What would lose by far in any case is not worth measuring again. Counts those that are new. */
static guint doubt(KdSession *session, const GArray *stored, GHashTable *known) {
  double best_ms = INFINITY;
  for (guint i = 0; i < stored->len && kd_goal_is_fastest(session->run->goal); i++)
    best_ms = fmin(best_ms, g_array_index(stored, Stored, i).time_ms.median);
  guint count = 0;
  GHashTableIter entries;
  g_hash_table_iter_init(&entries, known);
  for (gpointer id, idle_ms; g_hash_table_iter_next(&entries, &id, &idle_ms);)
    if (*(const double *)idle_ms <= UNEVEN_FACTOR * best_ms)
      count += g_hash_table_add(session->slow_results, id);
  return count;
}

gboolean kd_history_find_slow_spells(KdSession *session, guint64 planned, GError **error) {
  if (session->context->options->fresh || !session->run->fingerprint)
    return TRUE;
  g_autoptr(GArray) stored = g_array_new(FALSE, FALSE, sizeof(Stored));
  g_array_set_clear_func(stored, stored_clear);
  g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  if (!list_stored(session, stored, known, error))
    return FALSE;
  doubt(session, stored, known);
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

  g_autoptr(GString) note = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    const KdResult *now = ((const KdTrial *)witnesses->pdata[i])->result;
    KdSummary then = all[locate_witness(stored, i, count)].time_ms;
    /* Noise makes nothing faster, so one reading will do. A stored time that is too short gets its
     * row into the finals, which put it right. */
    if (!now || !(now->time_ms.median < then.median) ||
        !kd_times_disagree(now->time_ms, then, session->run->device))
      continue;
    guint end = i + 1 < count ? locate_witness(stored, i + 1, count) : stored->len;
    for (guint j = i > 0 ? locate_witness(stored, i - 1, count) + 1 : 0; j < end; j++)
      append_entry(note, all[j].id, all[j].time_ms.median * now->time_ms.median / then.median);
  }
  read_note(note->str, known);
  if (!extend_note(session, note, error))
    return FALSE;
  guint n_doubted = doubt(session, stored, known);
  if (n_doubted > 0)
    kd_context_notify(session->context,
                      ngettext("%u stored time is from a busy spell, and is not reused.",
                               "%u stored times are from a busy spell, and are not reused.",
                               n_doubted),
                      n_doubted);
  return TRUE;
}
