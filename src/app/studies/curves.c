#include "app/studies/curves.h"

#define PADDING 0.05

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

void kd_curves_show(GPtrArray *curves, KdChartView *view, KdAxis x, KdAxis y) {
  static const KdHue hues[KD_MOST_CURVES] = {KD_HUE_BLUE, KD_HUE_ORANGE, KD_HUE_GREEN,
                                             KD_HUE_PURPLE, KD_HUE_VERMILION};
  guint n_points = 0;
  for (guint i = 0; i < curves->len; i++) {
    const KdCurve *curve = curves->pdata[i];
    kd_scale_include(&x.scale, (const double *)curve->x->data, curve->x->len);
    kd_scale_include(&y.scale, (const double *)curve->y->data, curve->y->len);
    n_points += curve->x->len;
  }
  kd_scale_pad(&x.scale, PADDING);
  kd_scale_pad(&y.scale, PADDING);
  KdChart *chart = n_points ? kd_chart_new(&x, &y) : NULL;
  for (guint i = 0; chart && i < MIN(curves->len, KD_MOST_CURVES); i++) {
    const KdCurve *curve = curves->pdata[i];
    kd_chart_add_layer(chart,
                       &(KdLayer){KD_LAYER_STEPS, curve->label, hues[i], .count = curve->x->len,
                                  .x = (const double *)curve->x->data,
                                  .y = (const double *)curve->y->data});
  }
  kd_chart_view_set_chart(view, chart);
  g_object_set_data_full(G_OBJECT(view), "curves", g_ptr_array_ref(curves),
                         (GDestroyNotify)g_ptr_array_unref);
  gtk_widget_set_visible(GTK_WIDGET(view), chart != NULL);
}
