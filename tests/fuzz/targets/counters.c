/* The table that Nsight Compute prints. */

#include <math.h>

#include "fuzz.h"
#include "runner/instruments/counters/ncu-table.h"

void fuzz_counters(const char *data, gsize size) {
  g_autofree char *text = g_strndup(size ? data : "", size);
  g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)kd_figure_free);
  GError *error = NULL;
  if (!check_outcome(kd_ncu_read_table(text, figures, &error), &error))
    return;
  for (guint i = 0; i < figures->len; i++) {
    const KdFigure *figure = figures->pdata[i];
    g_assert_true(isfinite(figure->value) && figure->value >= 0);
    g_assert_cmpint(kd_figure_describe(figure->name).origin, ==, KD_FROM_COUNTERS);
  }
}
