#include "analysis/bins.h"

KdBins *kd_bins_new(const KdTable *table, guint parameter) {
  KdRowField field = {KD_ROW_PARAMETER, parameter};
  g_auto(GStrv) texts = kd_row_field_get_levels(field, table);
  g_autofree double *levels = kd_row_field_read(field, table);
  guint n_levels = g_strv_length(texts), n_rows = kd_table_get_n_rows(table);
  KdBins *bins = g_new(KdBins, 1);
  bins->width = MAX(1, (n_levels + KD_MOST_BINS - 1) / KD_MOST_BINS);
  bins->count = (n_levels + bins->width - 1) / bins->width;
  bins->of_row = g_new(guint8, n_rows);
  for (guint row = 0; row < n_rows; row++)
    bins->of_row[row] = (guint8)((guint)levels[row] / bins->width);
  bins->labels = g_new0(char *, bins->count + 1);
  for (guint bin = 0; bin < bins->count; bin++) {
    guint first = bin * bins->width, last = MIN(first + bins->width, n_levels) - 1;
    bins->labels[bin] = g_strjoin("–", texts[first], last > first ? texts[last] : NULL, NULL);
  }
  return bins;
}

void kd_bins_free(KdBins *bins) {
  g_free(bins->of_row);
  g_strfreev(bins->labels);
  g_free(bins);
}
