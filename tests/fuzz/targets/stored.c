/* What a results file holds as text, which explanations and exports read again. The input's parts
 * are a project, its source, the device's peaks as their cache has them, and perhaps another text
 * to store as the project. */

#include "analysis/why/explanation.h"
#include "engine/plans.h"
#include "fuzz.h"
#include "t1/t1.h"

enum { PROJECT, SOURCE, PEAKS, STORED_PROJECT };
enum { N_ROWS = 3 };

static KdRun *store_run(KdStore *store, const KdPlan *plan, const GPtrArray *parts) {
  KdRun *run = kd_plan_make_run(plan);
  run->device = kd_device_new();
  run->device->backend = g_strdup("opencl");
  run->device->name = g_strdup("A GPU");
  run->device->driver = g_strdup("1");
  run->device->id = g_strdup("opencl:0:0");
  g_autofree char *text = get_text(parts, parts->len > STORED_PROJECT ? STORED_PROJECT : PROJECT);
  g_assert_true(kd_store_begin_run(store, run, text, NULL) &&
                kd_traffic_keep_sizes(store, run, plan, NULL) &&
                kd_store_add_source(store, run, "kernel", parts->pdata[SOURCE], NULL));
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  for (guint row = 0; row < N_ROWS; row++) {
    g_autoptr(KdResult) result = kd_result_new(plan->baseline, run->parameters->len);
    if (row > 0 && !kd_space_sample(plan->space, rand, result->choices))
      break;
    result->time_ms = (KdSummary){N_ROWS - row, N_ROWS - row, N_ROWS - row};
    g_assert_true(kd_store_put_result(store, run, row, result, NULL));
  }
  return run;
}

/* Nameless peaks become those of the probes that this run asks for. */
static void name_peaks(const KdPeaks *peaks, const GArray *probes) {
  for (guint i = 0; probes && probes->len > 0 && i < peaks->all->len; i++) {
    KdPeak *peak = peaks->all->pdata[i];
    if (*peak->probe)
      continue;
    g_free(peak->probe);
    peak->probe = kd_probe_get_name(&g_array_index(probes, KdPeakProbe, i % probes->len));
  }
}

static KdExplanation *explain(KdStore *store, const KdRun *run, const KdChoice *working) {
  g_autoptr(KdTable) table = kd_store_load_table(store, run, NULL);
  g_autoptr(KdRunEvidence) evidence = kd_evidence_load(store, run, working, NULL);
  g_assert_true(table && evidence);
  KdExplanation *explanation = kd_explanation_new(run, table, evidence);
  check_text(explanation->headline);
  cJSON_Delete(kd_explanation_to_json(explanation, run, table));
  return explanation;
}

void fuzz_stored(const char *data, gsize size) {
  g_autoptr(GPtrArray) parts = split_parts(data, size);
  if (parts->len <= PEAKS)
    return;
  g_autofree char *path = folder_write("project.json", parts->pdata[PROJECT]);
  g_free(folder_write("kernel", parts->pdata[SOURCE]));
  g_autoptr(KdProject) project = kd_project_load(path, NULL);
  g_autoptr(KdPlan) plan =
      project ? kd_project_read_plan(project, NULL, get_impatience(), NULL) : NULL;
  if (!plan)
    return;
  g_autoptr(KdStore) store = kd_store_open(NULL, KD_STORE_WRITE, NULL);
  g_autoptr(KdRun) run = store_run(store, plan, parts);
  g_autoptr(KdExplanation) without_peaks = explain(store, run, plan->baseline);
  g_autofree char *cache = get_text(parts, PEAKS);
  g_autoptr(KdPeaks) peaks = kd_peaks_parse(cache);
  name_peaks(peaks, without_peaks->probes);
  g_assert_true(kd_store_put_peaks(store, run, peaks, NULL));
  kd_explanation_free(explain(store, run, plan->baseline));
  check_exports(store);
}
