#include <glib/gi18n.h>
#include <stdio.h>

#include "analysis/dataset.h"
#include "analysis/why/explanation.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/runners.h"
#include "formats/import.h"
#include "results/rival.h"
#include "results/series.h"
#include "results/winner.h"

typedef struct {
  KdStore *store;
  KdTuneOptions *options;
  GCancellable *interrupted;
  gboolean may_measure;
  char *obstacle; /* why peaks could not be measured, so that no other size tries */
  cJSON *objects; /* with --json: one for each run */
  guint n_winners;
} Order;

static KdStore *open_results(const char *path, GCancellable *interrupted, GError **error) {
  KdFileKind kind = kd_import_sniff(path);
  if (kind == KD_FILE_RECORDING) {
    g_autoptr(KdStore) store = kd_store_open(NULL, KD_STORE_WRITE, error);
    g_autoptr(KdRun) run = store ? kd_import_file(path, store, interrupted, error) : NULL;
    return run ? g_steal_pointer(&store) : NULL;
  }
  if (kind != KD_FILE_PROJECT)
    return kd_store_open(path, KD_STORE_READ, error);
  g_autoptr(KdProject) project = kd_project_load(path, error);
  g_autofree char *results = project ? kd_project_get_results_path(project) : NULL;
  if (results && !g_file_test(results, G_FILE_TEST_EXISTS))
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("%s has no results in %s. Tune it first, or give the results file."), path,
                results);
  return *error ? NULL : kd_store_open(results, KD_STORE_READ, error);
}

/* The rest of an explanation holds without peaks, so only Ctrl-C is an error. */
static gboolean measure(Order *order, const KdRun *run, const GArray *probes, KdPeaks *peaks,
                        GError **error) {
  g_autoptr(KdPeaks) before = kd_peaks_copy(peaks);
  g_autoptr(GError) obstacle = NULL;
  g_autoptr(GError) unsaved = NULL;
  KdProgressLine line = {0};
  if (!kd_peaks_complete(peaks, probes, run, order->options, &kd_progress_line_observer, &line,
                         order->interrupted, &obstacle))
    order->obstacle = g_strdup(obstacle->message);
  kd_progress_line_clear(&line);
  if (!kd_record_equal(&kd_peaks_type, before, peaks) &&
      !kd_peaks_save(peaks, probes, run, kd_store_get_path(order->store), &unsaved))
    g_printerr(_("kdyno: The peaks are not kept with the results. %s\n"), unsaved->message);
  return !g_cancellable_set_error_if_cancelled(order->interrupted, error);
}

static void print_text(const KdExplanation *explanation, const KdRun *run, const KdTable *table) {
  g_autofree char *size = run->n_sizes > 1 ? kd_size_to_text(kd_run_get_size(run)) : NULL;
  if (size)
    printf(_("At size %s: "), size);
  puts(explanation->headline);
  if (explanation->row == KD_NO_ROW)
    return;
  g_autofree char *name =
      kd_configuration_to_text(run->parameters, kd_table_get_choices(table, explanation->row));
  g_autofree char *time = kd_text_from_ms(kd_table_get_time(table, explanation->row).median);
  putchar('\n');
  printf(_("Configuration: %s\n"), name);
  if (run->device && *run->device->name)
    printf(_("Device: %s\n"), run->device->name);
  printf(_("Time: %s\n"), time);
  for (guint i = 0; i < explanation->numbers->len; i++) {
    const KdKeyNumber *number = &g_array_index(explanation->numbers, KdKeyNumber, i);
    printf("%s: %s (%s)\n", number->label, number->value, number->detail);
  }
  for (KdTopic topic = 0; topic < KD_N_TOPICS; topic++) {
    const GPtrArray *sentences = explanation->sentences[topic];
    if (sentences->len > 0)
      printf("\n%s\n", kd_topic_get_title(topic));
    for (guint i = 0; i < sentences->len; i++)
      printf("  %s\n", (const char *)sentences->pdata[i]);
  }
}

static gboolean explain_run(Order *order, const KdRun *stored, GError **error) {
  KdTable *table = kd_store_load_table(order->store, stored, error);
  if (!table)
    return FALSE;
  g_autoptr(KdDataset) dataset = kd_dataset_new(kd_run_copy(stored), table);
  kd_dataset_settle(dataset);
  const KdRun *run = dataset->run;
  guint row = kd_winner_find(run, table).row;
  g_autoptr(KdRunEvidence) evidence =
      row == KD_NO_ROW
          ? kd_evidence_new()
          : kd_evidence_load(order->store, run, kd_table_get_choices(table, row), error);
  if (!evidence)
    return FALSE;
  g_autoptr(KdExplanation) explanation = kd_explanation_new(run, table, evidence);
  if (row != KD_NO_ROW && order->may_measure && !order->obstacle &&
      (explanation->lacks_peaks || (order->options->fresh && explanation->probes->len > 0))) {
    if (!measure(order, run, explanation->probes, evidence->peaks, error))
      return FALSE;
    kd_explanation_free(explanation);
    explanation = kd_explanation_new(run, table, evidence);
  }
  if (order->obstacle && row != KD_NO_ROW && (explanation->lacks_peaks || order->options->fresh))
    kd_explanation_say(explanation, KD_TOPIC_MISSING, _("The peaks could not be measured. %s"),
                       order->obstacle);
  order->n_winners += row != KD_NO_ROW;
  if (order->objects)
    cJSON_AddItemToArray(order->objects, kd_explanation_to_json(explanation, run, table));
  else
    print_text(explanation, run, table);
  return TRUE;
}

/* Of KdRun: the latest, at each of its sizes or at the one that the options name. */
static GPtrArray *choose_runs(const Order *order, GError **error) {
  g_autoptr(KdRun) latest = kd_store_load_leading_run(order->store, error);
  if (!latest)
    return NULL;
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)kd_run_free);
  KdSize size = order->options->size;
  if (latest->n_sizes < 2 && !size.n_axes) {
    g_ptr_array_add(runs, g_steal_pointer(&latest));
    return g_steal_pointer(&runs);
  }
  g_autoptr(KdSeries) series = kd_series_load(order->store, latest, error);
  const KdRun *sized = series && size.n_axes ? kd_series_find_run(series, size, error) : NULL;
  if (!series || (size.n_axes && !sized))
    return NULL;
  for (guint i = 0; i < series->runs->len; i++)
    if (!sized || sized == kd_series_get_run(series, i))
      g_ptr_array_add(runs, kd_run_copy(kd_series_get_run(series, i)));
  return g_steal_pointer(&runs);
}

static gboolean explain_all(Order *order, GError **error) {
  g_autoptr(GPtrArray) runs = choose_runs(order, error);
  for (guint i = 0; runs && i < runs->len; i++) {
    if (i > 0 && !order->objects)
      putchar('\n');
    if (!explain_run(order, runs->pdata[i], error))
      return FALSE;
  }
  if (runs && order->objects) {
    g_autoptr(cJSON) last =
        cJSON_Duplicate(cJSON_GetArrayItem(order->objects, (int)runs->len - 1), TRUE);
    if (runs->len > 1)
      cJSON_AddItemReferenceToObject(last, "sizes", order->objects);
    kd_command_print_json(last);
  }
  return runs && (order->n_winners > 0 ||
                  kd_fail(error, KD_ERROR_DEVICE, "%s", _("There is no winner to explain.")));
}

gboolean kd_command_explain(GStrv *argv, GCancellable *interrupted, GError **error) {
  static const KdUsage usage = {
      .operand = N_("RESULTS"),
      .summary = N_("Says why the latest run’s winner wins, and how near it is to the device’s "
                    "limits."),
      .details = N_("RESULTS is a results file, a project or a recording. The device’s peaks are\n"
                    "measured when first needed, and are kept in the results file."),
  };
  g_auto(KdTuneOptions) options = {0};
  g_autofree char *size = NULL;
  gboolean as_json = FALSE, may_measure = TRUE;
  const GOptionEntry entries[] = {
      {"size", 0, 0, G_OPTION_ARG_STRING, &size, N_("The problem size, such as 4096 or 512x512"),
       N_("SIZE")},
      {"device", 0, 0, G_OPTION_ARG_STRING, &options.device, N_("A device from “kdyno devices”"),
       N_("ID")},
      {"fresh", 0, 0, G_OPTION_ARG_NONE, &options.fresh, N_("Measure the device’s peaks again")},
      {"no-measure", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &may_measure,
       N_("Use only the peaks that the results file has")},
      {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print one JSON object")},
      {0},
  };
  if (!kd_runners_parse(argv, &usage, entries, &options.runners, error) ||
      (size && !kd_size_parse(size, &options.size, error)))
    return FALSE;
  if (options.fresh && !may_measure)
    return kd_fail(error, KD_ERROR_INPUT, _("--fresh cannot go with --no-measure."));
  g_autoptr(KdStore) store = open_results((*argv)[1], interrupted, error);
  g_autoptr(cJSON) objects = as_json ? cJSON_CreateArray() : NULL;
  Order order = {store, &options, interrupted, may_measure, .objects = objects};
  gboolean succeeded = store && explain_all(&order, error);
  g_free(order.obstacle);
  return succeeded;
}
