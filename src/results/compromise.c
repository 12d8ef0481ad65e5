#include "results/compromise.h"

#include <glib/gi18n.h>
#include <math.h>

#include "results/winner.h"

double kd_slowdown_from_costs(double cost, double best) {
  if (cost == best)
    return 1;
  if (!(cost * best > 0))
    return NAN;
  /* A value to maximise is negated. */
  return best > 0 ? cost / best : best / cost;
}

const KdSlowdown *kd_run_find_slowdown(const KdRun *run, const KdTable *table,
                                       const KdChoice *choices) {
  for (guint i = 0; i < run->slowdowns->len; i++) {
    const KdSlowdown *slowdown = &g_array_index(run->slowdowns, KdSlowdown, i);
    if (kd_table_has_choices(table, slowdown->row, choices) &&
        kd_table_get_status(table, slowdown->row) == KD_STATUS_CORRECT)
      return slowdown;
  }
  return NULL;
}

static KdCompromise judge(const KdSeries *series, const KdChoice *choices) {
  KdCompromise judged = {choices, .slowdown = 1, .time_ms = 1};
  double weight = 1.0 / series->runs->len;
  for (guint i = 0; i < series->runs->len; i++) {
    const KdSlowdown *here = judged.at[i] =
        kd_run_find_slowdown(series->runs->pdata[i], series->tables->pdata[i], choices);
    if (!here || isnan(here->factor))
      return (KdCompromise){0};
    judged.slowdown *= pow(here->factor, weight);
    judged.time_ms *= pow(here->time_ms.median, weight);
    if (here->factor > judged.at[judged.worst]->factor)
      judged.worst = i;
  }
  return judged;
}

static gboolean has_every_size(const KdSeries *series) {
  guint count = series->runs->len;
  return count > 1 && count <= KD_MOST_SIZES && count == kd_series_get_run(series, 0)->n_sizes;
}

KdCompromise kd_compromise_find(const KdSeries *series) {
  KdCompromise best = {0};
  if (!has_every_size(series))
    return best;
  const GArray *compared = kd_series_get_run(series, 0)->slowdowns;
  for (guint i = 0; i < compared->len; i++) {
    guint row = g_array_index(compared, KdSlowdown, i).row;
    if (row >= kd_table_get_n_rows(series->tables->pdata[0]))
      continue;
    KdCompromise next = judge(series, kd_table_get_choices(series->tables->pdata[0], row));
    if (next.choices && (!best.choices || next.slowdown < best.slowdown))
      best = next;
  }
  return best;
}

static cJSON *describe_size(const KdRun *run, const KdSlowdown *slowdown) {
  cJSON *json = cJSON_CreateObject();
  cJSON_AddItemToObject(json, "size", kd_size_to_json(kd_run_get_size(run)));
  cJSON_AddNumberToObject(json, "time_ms", slowdown->time_ms.median);
  cJSON_AddNumberToObject(json, "time_low_ms", slowdown->time_ms.low);
  cJSON_AddNumberToObject(json, "time_high_ms", slowdown->time_ms.high);
  cJSON_AddNumberToObject(json, "slowdown", slowdown->factor);
  return json;
}

cJSON *kd_compromise_to_json(const KdSeries *series) {
  KdCompromise compromise = kd_compromise_find(series);
  if (!compromise.choices)
    return cJSON_CreateNull();
  const KdRun *first = kd_series_get_run(series, 0);
  cJSON *json = cJSON_CreateObject();
  cJSON_AddItemToObject(json, "configuration",
                        kd_configuration_to_json(first->parameters, compromise.choices));
  cJSON_AddNumberToObject(json, "time_ms", compromise.time_ms);
  cJSON_AddNumberToObject(json, "slowdown", compromise.slowdown);
  cJSON_AddNumberToObject(json, "worst_slowdown", compromise.at[compromise.worst]->factor);
  cJSON_AddBoolToObject(json, "checked", first->checked);
  cJSON *sizes = cJSON_AddArrayToObject(json, "sizes");
  for (guint i = 0; i < series->runs->len; i++)
    cJSON_AddItemToArray(sizes, describe_size(series->runs->pdata[i], compromise.at[i]));
  return json;
}

char *kd_compromise_explain_absence(const KdSeries *series) {
  gboolean is_whole = has_every_size(series);
  for (guint i = 0; i < series->runs->len; i++) {
    const KdRun *run = series->runs->pdata[i];
    g_autofree char *size = kd_size_to_text(kd_run_get_size(run));
    if (run->state == KD_RUN_FINISHED &&
        kd_winner_find(run, series->tables->pdata[i]).row == KD_NO_ROW)
      return g_strdup_printf(_("There is no compromise, since size %s has no winner."), size);
    is_whole &= run->slowdowns->len > 0;
  }
  if (!is_whole)
    return g_strdup(_("There is no compromise yet, since the tuning ended before the leaders were "
                      "compared at every size. Tune again to go on."));
  return g_strdup(_("There is no compromise: none of the leaders works at every size, within any "
                    "bound and with an objective of the winner’s sign."));
}
