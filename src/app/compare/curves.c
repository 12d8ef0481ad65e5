#include "app/compare/curves.h"

#include <glib/gi18n.h>

#include "analysis/sorting.h"

#define PADDING 0.05
/* Samples end at this multiple of the slowest median, or outliers would squash the chart. */
#define SHOWN_SPREAD 1.5

static void free_curve(gpointer data) {
  KdCurve *curve = data;
  g_free(curve->label);
  g_array_unref(curve->x);
  g_array_unref(curve->y);
  g_free(curve);
}

GPtrArray *kd_curves_new(void) {
  return g_ptr_array_new_with_free_func(free_curve);
}

KdCurve *kd_curves_add(GPtrArray *curves, const char *label) {
  KdCurve *curve = g_new(KdCurve, 1);
  *curve = (KdCurve){g_strdup(label), g_array_new(FALSE, FALSE, sizeof(double)),
                     g_array_new(FALSE, FALSE, sizeof(double))};
  g_ptr_array_add(curves, curve);
  return curve;
}

void kd_curve_add(KdCurve *curve, double x, double y) {
  g_array_append_val(curve->x, x);
  g_array_append_val(curve->y, y);
}

static const double *keep_numbers(KdChart *chart, const GArray *numbers) {
  return kd_chart_keep(chart, g_memdup2(numbers->data, numbers->len * sizeof(double)));
}

void kd_curves_show(const GPtrArray *curves, KdChartView *view, KdAxis x, KdAxis y) {
  static const KdHue hues[KD_MOST_CURVES] = {KD_HUE_BLUE, KD_HUE_ORANGE, KD_HUE_GREEN,
                                             KD_HUE_PURPLE, KD_HUE_VERMILION};
  KdChart *chart = kd_chart_new();
  for (guint i = 0; i < MIN(curves->len, KD_MOST_CURVES); i++) {
    const KdCurve *curve = curves->pdata[i];
    KdLayer layer = {KD_LAYER_STEPS,
                     kd_chart_keep(chart, g_strdup(curve->label)),
                     hues[i],
                     .count = curve->x->len,
                     .x = keep_numbers(chart, curve->x),
                     .y = keep_numbers(chart, curve->y)};
    kd_scale_include(&x.scale, layer.x, layer.count);
    kd_scale_include(&y.scale, layer.y, layer.count);
    kd_chart_add_layer(chart, &layer);
  }
  kd_scale_pad(&x.scale, PADDING);
  kd_scale_pad(&y.scale, PADDING);
  kd_chart_set_axes(chart, &x, &y);
  if (kd_chart_count_points(chart) == 0)
    g_clear_pointer(&chart, kd_chart_free);
  kd_chart_view_set_chart(view, chart);
  gtk_widget_set_visible(GTK_WIDGET(view), chart != NULL);
}

static void add_distribution(KdCurve *curve, GArray *as_taken, double most_ms) {
  /* The order taken pairs them with a rival's, so it must stay. */
  g_autoptr(GArray) samples = g_array_copy(as_taken);
  kd_sort_numbers(samples);
  for (guint i = 0; samples->len > 0 && i <= samples->len; i++) {
    double time = g_array_index(samples, double, i ? i - 1 : 0);
    if (time <= most_ms)
      kd_curve_add(curve, time, 100.0 * i / samples->len);
  }
}

void kd_curves_show_samples(const GPtrArray *results, const char *const *names, KdChartView *view) {
  g_autoptr(GPtrArray) curves = kd_curves_new();
  double slowest = 0;
  for (guint i = 0; i < results->len; i++)
    slowest = fmax(slowest, ((const KdResult *)results->pdata[i])->time_ms.median);
  for (guint i = 0; i < results->len; i++)
    add_distribution(kd_curves_add(curves, names[i]),
                     ((const KdResult *)results->pdata[i])->samples_ms, SHOWN_SPREAD * slowest);
  KdScale linear = kd_scale_empty(FALSE);
  kd_curves_show(curves, view, (KdAxis){_("Time"), KD_UNIT_MILLISECONDS, linear},
                 (KdAxis){_("Samples (%)"), KD_UNIT_NUMBER, linear});
}
