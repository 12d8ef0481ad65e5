#pragma once

/* What the parameters do to one measure. */

#include "analysis/bins.h"
#include "analysis/dataset.h"

typedef struct {
  guint n_rows;
  double *values; /* NAN for a row that does not count */
  gboolean prefers_high;
} KdMeasure;

/* A column of the correct rows: of those that pass, if `filtered`. */
KdMeasure kd_measure_read(const KdDataset *dataset, guint column, gboolean filtered);
void kd_measure_clear(KdMeasure *measure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdMeasure, kd_measure_clear)

typedef struct {
  guint parameter;
  double share; /* from 0 to 1 */
} KdImportance;

/* The share of the measure's variance that each parameter explains on its own, less what chance
 * would give it: Kelley's epsilon squared. A positive measure is taken as its logarithm, so that a
 * few very slow configurations do not decide. An array of KdImportance, the greatest first, without
 * the parameters that have one value among the rows that count. */
GArray *kd_importance_find(const KdTable *table, const KdMeasure *measure);

/* The numbers are NAN, and the row is KD_NO_ROW, if the count is 0. */
typedef struct {
  guint count, best_row;
  double least, lower, median, upper, most; /* the extremes and the quartiles */
} KdSpread;

/* One for each bin. Free it. */
KdSpread *kd_spreads_find(const KdMeasure *measure, const KdBins *bins);
/* The best row, or KD_NO_ROW, for each pair of bins, at [x * up->count + y]. Free it. */
guint *kd_grid_find(const KdMeasure *measure, const KdBins *across, const KdBins *up);
