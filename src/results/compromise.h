#pragma once

/* The one configuration that serves all of a series' sizes best: of those that are correct, within
 * the bound and compared with the winner at every size, the one whose slow-downs have the least
 * geometric mean. */

#include "results/series.h"

typedef struct {
  const KdChoice *choices;             /* the first table's; NULL if there is no compromise */
  double slowdown;                     /* the geometric mean over the sizes */
  double time_ms;                      /* likewise */
  guint worst;                         /* the position of the size with the greatest slow-down */
  const KdSlowdown *at[KD_MOST_SIZES]; /* each run's */
} KdCompromise;

/* It borrows from the series. */
KdCompromise kd_compromise_find(const KdSeries *series);
/* The `best` object of the command line, or JSON's null. */
cJSON *kd_compromise_to_json(const KdSeries *series);
/* Why there is none, as a sentence or two. Free it. */
char *kd_compromise_explain_absence(const KdSeries *series);

/* How many times worse `cost` is than `best`. NAN for costs that have no ratio. */
double kd_slowdown_from_costs(double cost, double best);
/* NULL unless the configuration was compared with the run's winner and is still correct. */
const KdSlowdown *kd_run_find_slowdown(const KdRun *run, const KdTable *table,
                                       const KdChoice *choices);
