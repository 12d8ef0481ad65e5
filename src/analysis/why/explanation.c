#include "analysis/why/explanation.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/why/wording.h"
#include "results/series.h"
#include "results/winner.h"

const char *kd_topic_get_title(KdTopic topic) {
  static const char *const titles[] = {
      [KD_TOPIC_BASELINE] = N_("What Tuning Gained"),
      [KD_TOPIC_FAMILIES] = N_("What Matters"),
      [KD_TOPIC_LIMIT] = N_("How Near the Limit"),
      [KD_TOPIC_MISSING] = N_("What Is Missing"),
  };
  return _(titles[topic]);
}

void kd_explanation_say(KdExplanation *explanation, KdTopic topic, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(explanation->sentences[topic], g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

static void clear_number(gpointer data) {
  KdKeyNumber *number = data;
  g_free(number->value);
  g_free(number->detail);
}

static void add_reached(KdPeakProbe *probe, const KdRoofline *roofline) {
  g_autofree char *name = kd_probe_get_name(probe);
  for (guint i = 0; i < G_N_ELEMENTS(roofline->roofs); i++) {
    g_autofree char *roofs_name = kd_probe_get_name(&roofline->roofs[i].probe);
    if (g_str_equal(name, roofs_name))
      *probe = roofline->roofs[i].probe;
  }
}

KdExplanation *kd_explanation_new(const KdRun *run, const KdTable *table, KdRunEvidence *evidence) {
  KdExplanation *explanation = g_new0(KdExplanation, 1);
  guint row = explanation->row = kd_winner_find(run, table).row;
  explanation->numbers = g_array_new(FALSE, FALSE, sizeof(KdKeyNumber));
  g_array_set_clear_func(explanation->numbers, clear_number);
  for (KdTopic topic = 0; topic < KD_N_TOPICS; topic++)
    explanation->sentences[topic] = g_ptr_array_new_with_free_func(g_free);
  explanation->baseline.row = explanation->next_family.row = KD_NO_ROW;
  explanation->roofline.fraction = NAN;
  if (row == KD_NO_ROW) {
    explanation->headline = kd_winner_explain_absence(run, table);
    return explanation;
  }
  explanation->evidence = kd_evidence_ref(evidence);
  explanation->roofline = kd_roofline_find(run, table, evidence, row);
  explanation->probes = kd_roofline_list_probes(run, table, evidence, row);
  for (guint i = 0; i < explanation->probes->len; i++) {
    KdPeakProbe *probe = &g_array_index(explanation->probes, KdPeakProbe, i);
    add_reached(probe, &explanation->roofline);
    g_autoptr(GPtrArray) peaks = kd_peaks_list(evidence->peaks, probe);
    explanation->lacks_peaks |= peaks->len == 0;
  }
  kd_explanation_word_limit(explanation, run, table);
  g_auto(KdJudge) judge = kd_judge_new(run, table, row, evidence->drift);
  kd_explanation_word_rivals(explanation, &judge);
  if (run->state != KD_RUN_FINISHED)
    kd_explanation_say(explanation, KD_TOPIC_MISSING, "%s",
                       _("The run did not finish, so its winner is only the best so far."));
  if (!run->checked && !run->is_replayed)
    kd_explanation_say(explanation, KD_TOPIC_MISSING, "%s", _("This run did not check outputs."));
  return explanation;
}

void kd_explanation_free(KdExplanation *explanation) {
  if (!explanation)
    return;
  g_free(explanation->headline);
  g_array_unref(explanation->numbers);
  for (KdTopic topic = 0; topic < KD_N_TOPICS; topic++)
    g_ptr_array_unref(explanation->sentences[topic]);
  g_clear_pointer(&explanation->probes, g_array_unref);
  g_clear_pointer(&explanation->evidence, kd_evidence_unref);
  g_free(explanation);
}

static void add_number(cJSON *json, const char *key, double number) {
  cJSON_AddItemToObject(json, key,
                        isfinite(number) ? cJSON_CreateNumber(number) : cJSON_CreateNull());
}

static void add_text(cJSON *json, const char *key, const char *text) {
  cJSON_AddItemToObject(json, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_row(cJSON *json, const KdTable *table, guint row) {
  cJSON_AddItemToObject(json, "configuration",
                        row == KD_NO_ROW
                            ? cJSON_CreateNull()
                            : kd_configuration_to_json(kd_table_get_parameters(table),
                                                       kd_table_get_choices(table, row)));
  add_number(json, "time_ms", row == KD_NO_ROW ? NAN : kd_table_get_time(table, row).median);
}

static cJSON *describe_rival(const KdTable *table, KdRivalResult rival) {
  if (rival.row == KD_NO_ROW)
    return cJSON_CreateNull();
  cJSON *json = cJSON_CreateObject();
  add_row(json, table, rival.row);
  add_text(json, "status", kd_status_names[kd_table_get_status(table, rival.row)]);
  add_number(json, "factor", rival.gap.factor);
  return json;
}

static cJSON *describe_roof(const KdRoof *roof) {
  static const char *const origins[] = {NULL, "arguments", "metric", "counters"};
  if (roof->source.origin == KD_WORK_UNKNOWN)
    return cJSON_CreateNull();
  cJSON *json = cJSON_CreateObject();
  add_number(json, "count", roof->amount);
  add_text(json, "from", origins[roof->source.origin]);
  add_text(json, "figure", roof->source.column);
  add_number(json, "per_second", roof->per_second);
  add_number(json, "fraction_of_peak", roof->fraction);
  cJSON_AddItemToObject(
      json, "peak", roof->peak ? kd_record_to_json(&kd_peak_type, roof->peak) : cJSON_CreateNull());
  return json;
}

static void add_sentences(cJSON *list, const GPtrArray *sentences) {
  for (guint i = 0; i < sentences->len; i++)
    cJSON_AddItemToArray(list, cJSON_CreateString(sentences->pdata[i]));
}

cJSON *kd_explanation_to_json(const KdExplanation *explanation, const KdRun *run,
                              const KdTable *table) {
  static const char *const bounds[] = {"unknown", "bandwidth", "compute", "latency"};
  const KdRoofline *roofline = &explanation->roofline;
  cJSON *json = cJSON_CreateObject();
  add_text(json, "bound", bounds[roofline->bound]);
  add_number(json, "fraction_of_peak", roofline->fraction);
  add_text(json, "headline", explanation->headline);
  add_text(json, "device", run->device ? run->device->name : NULL);
  KdSize size = kd_run_get_size(run);
  cJSON_AddItemToObject(json, "size", size.n_axes ? kd_size_to_json(size) : cJSON_CreateNull());
  add_row(json, table, explanation->row);
  cJSON_AddItemToObject(json, "bytes", describe_roof(&roofline->roofs[KD_WORK_BYTES]));
  cJSON_AddItemToObject(json, "operations", describe_roof(&roofline->roofs[KD_WORK_OPERATIONS]));
  cJSON_AddItemToObject(json, "baseline", describe_rival(table, explanation->baseline));
  cJSON_AddItemToObject(json, "next_family", describe_rival(table, explanation->next_family));
  cJSON *sentences = cJSON_AddArrayToObject(json, "sentences");
  for (KdTopic topic = 0; topic < KD_TOPIC_MISSING; topic++)
    add_sentences(sentences, explanation->sentences[topic]);
  add_sentences(cJSON_AddArrayToObject(json, "missing"), explanation->sentences[KD_TOPIC_MISSING]);
  cJSON *peaks = cJSON_AddArrayToObject(json, "peaks");
  for (guint i = 0; explanation->probes && i < explanation->probes->len; i++) {
    g_autoptr(GPtrArray) listed = kd_peaks_list(
        explanation->evidence->peaks, &g_array_index(explanation->probes, KdPeakProbe, i));
    for (guint k = 0; k < listed->len; k++)
      cJSON_AddItemToArray(peaks, kd_record_to_json(&kd_peak_type, listed->pdata[k]));
  }
  return json;
}
