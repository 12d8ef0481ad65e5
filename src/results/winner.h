#pragma once

#include "results/table.h"

/* The answer of a run: its first finalist or, before there are any, its fastest row. */
typedef struct {
  guint row; /* KD_NO_ROW if nothing worked */
  KdSummary time_ms;
  double speedup; /* over the baseline; NAN if unknown */
  guint n_ties;
} KdWinner;

KdWinner kd_winner_find(const KdRun *run, const KdTable *table);
/* The `best` object of the command line, or JSON's null. */
cJSON *kd_winner_to_json(const KdRun *run, const KdTable *table);
