#pragma once

#include "analysis/field.h"

/* More values than this cannot be told apart on a chart, so neighbours share a bin. */
enum { KD_MOST_BINS = 64 };

/* The rows of a table, grouped by the value of one parameter. */
typedef struct {
  guint count;
  guint width;    /* the levels in each bin */
  guint8 *of_row; /* each row's bin */
  GStrv labels;   /* a bin's value, or its first and last */
} KdBins;

KdBins *kd_bins_new(const KdTable *table, guint parameter);
void kd_bins_free(KdBins *bins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdBins, kd_bins_free)
