#include "app/compare/run-pair.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/compare/matching-report.h"
#include "analysis/compare/significance.h"
#include "app/compare/curves.h"
#include "app/compare/ratio-chart.h"
#include "app/task.h"
#include "results/run-sources.h"
#include "results/winner.h"

typedef struct {
  const KdListedRun *listed;
  KdDataset *dataset;
  KdResult *best; /* or NULL */
  KdRunSources *sources;
} Side;

static void clear_side(Side *side) {
  g_clear_pointer(&side->dataset, kd_dataset_unref);
  g_clear_pointer(&side->best, kd_result_free);
  g_clear_pointer(&side->sources, kd_run_sources_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

void kd_run_pair_free(KdRunPair *pair) {
  g_free(pair->verdict);
  g_free(pair->changes);
  g_ptr_array_unref(pair->curves);
  g_clear_pointer(&pair->matching, kd_matching_unref);
  g_clear_pointer(&pair->scatter, kd_chart_free);
  g_free(pair);
}

static void trace_best(KdCurve *curve, const KdDataset *dataset) {
  g_autofree double *times = kd_dataset_read(dataset, KD_COLUMN_TIME, FALSE);
  guint n_rows = kd_table_get_n_rows(dataset->table);
  double best = INFINITY;
  for (guint row = 0; row < n_rows; row++) {
    if (times[row] < best) {
      best = times[row];
      kd_curve_add(curve, row + 1, best);
    }
  }
  /* Half a step further, so that a record in the last row has a line too. */
  if (isfinite(best))
    kd_curve_add(curve, n_rows + 0.5, best);
}

static gboolean load_side(Side *side, GPtrArray *curves, GError **error) {
  const KdRun *run = side->listed->run;
  g_autoptr(KdStore) store = kd_store_open(side->listed->store_path, KD_STORE_READ, error);
  side->sources = store ? kd_run_sources_load(store, run, error) : NULL;
  KdTable *table = side->sources ? kd_store_load_table(store, run, error) : NULL;
  if (!table)
    return FALSE;
  side->dataset = kd_dataset_new(kd_run_copy(run), table);
  trace_best(kd_curves_add(curves, side->listed->title), side->dataset);
  kd_dataset_settle(side->dataset);
  guint winner = kd_winner_find(run, table).row;
  return winner == KD_NO_ROW || (side->best = kd_result_load_final(store, run, winner, error));
}

/* Between devices, the question is what a winner costs on the other. */
static char *price_winners(const KdMatching *matching) {
  g_autofree char *first = kd_matching_describe_pick(matching, 0);
  g_autofree char *second = kd_matching_describe_pick(matching, 1);
  return g_strjoin(" ", first, second, NULL);
}

static char *judge(const Side *side, const Side *base, const KdMatching *matching) {
  if (!side->best || !base->best ||
      g_strcmp0(kd_dataset_get_device(side->dataset), kd_dataset_get_device(base->dataset)) != 0 ||
      !g_str_equal(matching->column, KD_FIGURE_TIME) || !matching->has_same_objective)
    return price_winners(matching);
  g_autofree char *verdict =
      kd_candidates_compare((KdCandidate){side->listed->title, side->best},
                            (KdCandidate){base->listed->title, base->best}, KD_MEASURED_APART);
  gboolean is_same = g_strcmp0(side->listed->run->toolchain, base->listed->run->toolchain) == 0;
  return g_strjoin(" ", verdict,
                   is_same ? NULL : _("The compiler, driver or environment changed too."), NULL);
}

static KdRunPair *load(const GPtrArray *runs, GCancellable *cancellable, GError **error) {
  g_auto(Side) side = {runs->pdata[0]};
  g_auto(Side) base = {runs->len > 1 ? runs->pdata[1] : NULL};
  g_autoptr(KdRunPair) pair = g_new0(KdRunPair, 1);
  pair->curves = kd_curves_new();
  if (!load_side(&side, pair->curves, error) ||
      g_cancellable_set_error_if_cancelled(cancellable, error) ||
      (base.listed && !load_side(&base, pair->curves, error)))
    return NULL;
  if (!base.listed) {
    pair->verdict = g_strdup(_("Edit the kernel and tune again to see whether it helped, or add a "
                               "file with a run from another device."));
    return g_steal_pointer(&pair);
  }
  pair->matching = kd_matching_new((KdDataset *[]){side.dataset, base.dataset},
                                   (const char *[]){side.listed->title, base.listed->title});
  pair->scatter = kd_ratio_chart_new(pair->matching);
  pair->verdict = judge(&side, &base, pair->matching);
  if (side.sources->project_text && base.sources->project_text)
    pair->changes = kd_run_sources_diff(base.sources, side.sources);
  return g_steal_pointer(&pair);
}

static void load_in_thread(GTask *task, gpointer source, gpointer runs, GCancellable *cancellable) {
  GError *error = NULL;
  KdRunPair *pair = load(runs, cancellable, &error);
  kd_task_return(task, pair, (GDestroyNotify)kd_run_pair_free, error);
}

void kd_run_pair_load_async(KdListedRun *run, KdListedRun *base, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data) {
  GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)kd_listed_run_unref);
  g_ptr_array_add(runs, kd_listed_run_ref(run));
  if (base)
    g_ptr_array_add(runs, kd_listed_run_ref(base));
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, runs, (GDestroyNotify)g_ptr_array_unref);
  g_task_run_in_thread(task, load_in_thread);
}

KdRunPair *kd_run_pair_load_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
