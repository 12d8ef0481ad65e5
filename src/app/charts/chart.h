#pragma once

#include "app/charts/axes.h"

/* Two axes, a legend and some layers. It needs no display and draws to any cairo surface. */
typedef struct KdChart KdChart;

/* Set its axes before it is drawn. */
KdChart *kd_chart_new(void);
void kd_chart_free(KdChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdChart, kd_chart_free)

/* Makes the chart free `memory`, which it returns. A view may draw a chart on another thread, so
 * the chart must keep all that it points to and that is not static. */
gpointer kd_chart_keep(KdChart *chart, gpointer memory);
/* The same for a vector of strings, which may be NULL. */
const char *const *kd_chart_keep_texts(KdChart *chart, GStrv texts);
guint64 kd_chart_count_points(const KdChart *chart);
/* One that is not drawn yet and shares the data. With a `zoom`, it shows those ranges. */
KdChart *kd_chart_copy(const KdChart *chart, const KdFrame *zoom);

void kd_chart_set_axes(KdChart *chart, const KdAxis *x, const KdAxis *y);
/* The range of the layers' shades, which gets a legend. */
void kd_chart_set_shading(KdChart *chart, const KdAxis *shading);
/* Later layers lie on top. An empty one is left out, from the legend too. */
void kd_chart_add_layer(KdChart *chart, const KdLayer *layer);
void kd_chart_draw(KdChart *chart, const KdChartStyle *style, cairo_t *cr, int width, int height);

/* These go by the last drawing. Nothing is found before the first. */
KdFrame kd_chart_get_frame(const KdChart *chart);
gboolean kd_chart_pick(KdChart *chart, double x, double y, guint *row);
gboolean kd_chart_locate(const KdChart *chart, guint row, double *x, double *y);
/* Moves `row` one point along the route, or onto its first if it is not on it. FALSE without one.
 */
gboolean kd_chart_step(const KdChart *chart, gboolean forward, guint *row);
