#pragma once

#include "results/standings.h"

/* The time-energy front: the correct results that no other beats in one without losing in the
 * other. A short power reading never puts a full one off the front. The goal's bound is ignored. */

typedef struct {
  guint row;
  double time_ms;
  double energy_j;
  gboolean is_short;
} KdParetoPoint;

/* An array of KdParetoPoint, the fastest first; empty where no energy was measured. */
GArray *kd_pareto_find(const KdRun *run, const KdTable *table);
/* The front of only those rows that `admits`. */
typedef gboolean (*KdRowTest)(gconstpointer data, guint row);
GArray *kd_pareto_find_among(const KdRun *run, const KdTable *table, KdRowTest admits,
                             gconstpointer data);
/* The whole front as a list of objects with configuration, time_ms, energy_j and maybe
 * short_window. */
cJSON *kd_pareto_to_json(const KdRun *run, const KdTable *table);
