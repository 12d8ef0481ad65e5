#include "cli/summary.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "results/winner.h"

typedef struct {
  guint measured;
  guint reused;
  guint failed;
} Counts;

static Counts count_rows(const KdTable *table) {
  guint rows = kd_table_get_n_rows(table);
  guint reused = 0;
  for (guint row = 0; row < rows; row++)
    reused += kd_table_is_reused(table, row);
  return (Counts){rows - reused, reused, rows - kd_table_count_status(table, KD_STATUS_CORRECT)};
}

static void print_winner(const KdOutcome *outcome, const KdWinner *winner) {
  g_autofree char *name = kd_configuration_to_text(
      outcome->run->parameters, kd_table_get_choices(outcome->table, winner->row));
  g_autofree char *time =
      kd_text_from_interval(winner->time_ms.median, winner->time_ms.low, winner->time_ms.high);
  printf(_("Best: %s\n"), name);
  printf(_("Time: %s\n"), time);
  if (!outcome->run->checked)
    puts(_("Outputs were not checked."));
}

void kd_summary_print(const KdOutcome *outcome) {
  KdWinner winner = kd_winner_find(outcome->run, outcome->table);
  if (winner.row != KD_NO_ROW)
    print_winner(outcome, &winner);
  Counts counts = count_rows(outcome->table);
  printf(_("Configurations: %u measured, %u reused, %u failed\n"), counts.measured, counts.reused,
         counts.failed);
}

cJSON *kd_summary_to_json(const KdOutcome *outcome) {
  Counts counts = count_rows(outcome->table);
  cJSON *json = cJSON_CreateObject();
  cJSON_AddNumberToObject(json, "measured", counts.measured);
  cJSON_AddNumberToObject(json, "reused", counts.reused);
  cJSON_AddNumberToObject(json, "failed", counts.failed);
  cJSON_AddItemToObject(json, "best", kd_winner_to_json(outcome->run, outcome->table));
  cJSON_AddStringToObject(json, "device", outcome->run->device->name);
  cJSON_AddBoolToObject(json, "checked", outcome->run->checked);
  return json;
}
