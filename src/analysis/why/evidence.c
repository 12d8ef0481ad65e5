#include "analysis/why/evidence.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/sorting.h"
#include "source/code.h"

/* The share of the finalists whose drift is allowed for. The rest may have met a single hiccup. */
#define DRIFT_QUANTILE 0.9

#define THREADS "\\b(?:pthread_create|thrd_create|std::j?thread|std::async|execution::par|tbb::)"
#define NATIVE_CODE "-m(?:arch|cpu)=|-mavx|-mfma|-xHost|\\b_mm(?:256|512)_|\\btarget\\s*\\("
#define VECTOR_TYPES                                                                               \
  "\\b(?:(?:u?(?:char|short|int|long)|float|double)(?:[2348]|16)\\b|vload|[diu]?vec[234]\\b)"
#define LIBRARY_CODE "\\b(?:memcpy|memset|std::copy|std::fill|_mm\\d*_stream_\\w+)\\s*\\("

KdRunEvidence *kd_evidence_new(void) {
  KdRunEvidence *evidence = g_atomic_rc_box_new(KdRunEvidence);
  *evidence = (KdRunEvidence){.peaks = kd_peaks_new(), .drift = 1};
  return evidence;
}

KdRunEvidence *kd_evidence_ref(KdRunEvidence *evidence) {
  return g_atomic_rc_box_acquire(evidence);
}

static void clear(gpointer data) {
  KdRunEvidence *evidence = data;
  kd_traffic_model_free(evidence->traffic);
  g_free(evidence->traffic_problem);
  kd_peaks_free(evidence->peaks);
}

void kd_evidence_unref(KdRunEvidence *evidence) {
  g_atomic_rc_box_release_full(evidence, clear);
}

static gboolean read_drift(KdRunEvidence *evidence, KdStore *store, const KdRun *run,
                           GError **error) {
  g_autoptr(GArray) factors = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint rank = 0; rank < run->finalists->len; rank++) {
    const KdFinalist *finalist = run->finalists->pdata[rank];
    g_autoptr(KdResult) searched = kd_store_load_result(store, run, finalist->row, error);
    if (!searched)
      return FALSE;
    double factor = exp(fabs(log(searched->time_ms.median / finalist->time_ms.median)));
    if (finalist->samples_ms->len > 0 && isfinite(factor))
      g_array_append_val(factors, factor);
  }
  kd_sort_numbers(factors);
  if (factors->len > 0)
    evidence->drift = g_array_index(factors, double, (guint)(DRIFT_QUANTILE * factors->len));
  return TRUE;
}

static gboolean has(const char *text, const char *pattern) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void read_code(KdRunEvidence *evidence, const KdRun *run, const char *project_text,
                      const GPtrArray *sources) {
  g_autoptr(GString) all = g_string_new(NULL);
  for (guint i = 0; i < sources->len; i++) {
    const KdStoredSource *source = sources->pdata[i];
    gsize size = 0;
    const char *bytes = g_bytes_get_data(source->contents, &size);
    g_autofree char *text = g_strndup(bytes ?: "", size);
    g_autofree char *code = kd_code_strip(
        text,
        kd_code_is_fortran(source->name, kd_language_has_syntax(run->language, KD_SYNTAX_FORTRAN)));
    evidence->has_threads |= kd_code_uses_openmp(text) || has(code, THREADS);
    g_string_append(all, code);
  }
  if (!kd_language_is_host(run->language))
    evidence->code = has(all->str, VECTOR_TYPES) ? KD_CODE_NATIVE : KD_CODE_PORTABLE;
  else if (has(all->str, LIBRARY_CODE))
    evidence->code = KD_CODE_LIBRARY;
  else if (has(all->str, NATIVE_CODE) || has(project_text, NATIVE_CODE))
    evidence->code = KD_CODE_NATIVE;
  evidence->launches_cuda = run->toolchain && strstr(run->toolchain, "\ngpu: ");
}

KdRunEvidence *kd_evidence_load(KdStore *store, const KdRun *run, const KdChoice *working,
                                GError **error) {
  g_autoptr(KdRunEvidence) evidence = kd_evidence_new();
  g_autofree char *text = NULL;
  g_autoptr(GPtrArray) sources = kd_store_load_sources(store, run, error);
  if (!sources || !kd_store_load_project_text(store, run, &text, error) ||
      !read_drift(evidence, store, run, error))
    return NULL;
  kd_peaks_free(evidence->peaks);
  if (!(evidence->peaks = kd_store_load_peaks(store, run, error)))
    return NULL;
  if (!text)
    return g_steal_pointer(&evidence);
  g_autoptr(GError) problem = NULL;
  g_autoptr(KdProject) project = kd_project_new_from_text(_("The run’s project"), text, &problem);
  if (project) {
    evidence->traffic = kd_traffic_model_load(store, run, working, project, sources, &problem);
    evidence->is_cold = cJSON_IsTrue(kd_project_get(project, "KernelSpecification.FlushCache"));
  }
  evidence->traffic_problem = problem ? g_strdup(problem->message) : NULL;
  read_code(evidence, run, text, sources);
  return g_steal_pointer(&evidence);
}
