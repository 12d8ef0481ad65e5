#include "results/winner.h"

#include <math.h>

/* NULL for a finalist whose row the table lacks or shows as failed: that must never be offered. */
static const KdFinalist *get_finalist(const KdRun *run, const KdTable *table, guint rank) {
  if (rank >= run->finalists->len)
    return NULL;
  const KdFinalist *finalist = g_ptr_array_index(run->finalists, rank);
  gboolean stands = finalist->row < kd_table_get_n_rows(table) &&
                    kd_table_get_status(table, finalist->row) == KD_STATUS_CORRECT;
  return stands ? finalist : NULL;
}

static KdWinner find_fastest(const KdTable *table) {
  KdWinner winner = {kd_table_get_fastest(table), {NAN, NAN, NAN}, NAN, 0};
  if (winner.row != KD_NO_ROW)
    winner.time_ms = (KdSummary){kd_table_get_column(table, KD_COLUMN_TIME)[winner.row],
                                 kd_table_get_column(table, KD_COLUMN_TIME_LOW)[winner.row],
                                 kd_table_get_column(table, KD_COLUMN_TIME_HIGH)[winner.row]};
  return winner;
}

KdWinner kd_winner_find(const KdRun *run, const KdTable *table) {
  const KdFinalist *first = get_finalist(run, table, 0);
  if (!first)
    return find_fastest(table);
  KdWinner winner = {first->row, first->time_ms, NAN, 0};
  for (guint rank = 0; rank < run->finalists->len; rank++) {
    const KdFinalist *finalist = get_finalist(run, table, rank);
    if (finalist && finalist->is_baseline && first->time_ms.median > 0)
      winner.speedup = finalist->time_ms.median / first->time_ms.median;
    if (finalist && finalist->ties)
      winner.n_ties++;
  }
  return winner;
}

static cJSON *describe_row(const KdTable *table, guint row) {
  return kd_configuration_to_json(kd_table_get_parameters(table), kd_table_get_choices(table, row));
}

static void add_if_known(cJSON *json, const char *name, double number) {
  if (isfinite(number) && !kd_json_member(json, name))
    cJSON_AddNumberToObject(json, name, number);
}

static void add_ties(cJSON *json, const KdRun *run, const KdTable *table, guint n_ties) {
  cJSON *ties = cJSON_AddArrayToObject(json, "ties");
  for (guint rank = 0; n_ties > 0 && rank < run->finalists->len; rank++) {
    const KdFinalist *finalist = get_finalist(run, table, rank);
    if (finalist && finalist->ties)
      cJSON_AddItemToArray(ties, describe_row(table, finalist->row));
  }
}

/* The finals measured longer than the search did, so their figures come first. */
static void add_figures(cJSON *json, const KdFinalist *finalist, const KdTable *table, guint row) {
  for (guint i = 0; finalist && i < finalist->figures->len; i++) {
    const KdFigure *figure = g_ptr_array_index(finalist->figures, i);
    add_if_known(json, figure->name, figure->value);
  }
  for (guint column = KD_COLUMN_FIGURES; column < kd_table_get_n_columns(table); column++)
    add_if_known(json, kd_table_get_column_name(table, column),
                 kd_table_get_column(table, column)[row]);
}

cJSON *kd_winner_to_json(const KdRun *run, const KdTable *table) {
  KdWinner winner = kd_winner_find(run, table);
  if (winner.row == KD_NO_ROW)
    return cJSON_CreateNull();
  cJSON *json = cJSON_CreateObject();
  cJSON_AddItemToObject(json, "configuration", describe_row(table, winner.row));
  add_if_known(json, "time_ms", winner.time_ms.median);
  add_if_known(json, "time_low_ms", winner.time_ms.low);
  add_if_known(json, "time_high_ms", winner.time_ms.high);
  add_if_known(json, "speedup", winner.speedup);
  add_ties(json, run, table, winner.n_ties);
  cJSON_AddBoolToObject(json, "checked", run->checked);
  add_figures(json, get_finalist(run, table, 0), table, winner.row);
  return json;
}
