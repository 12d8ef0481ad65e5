#pragma once

#include "app/charts/layer.h"
#include "app/charts/ticks.h"

typedef struct {
  const char *title; /* borrowed, or NULL */
  KdUnit unit;
  KdScale scale; /* the range to show; the chart chooses its pixels */
} KdAxis;

/* Two axes, a legend and some layers. It needs no display and draws to any cairo surface. */
typedef struct KdChart KdChart;

KdChart *kd_chart_new(const KdAxis *x, const KdAxis *y);
void kd_chart_free(KdChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdChart, kd_chart_free)

/* Later layers lie on top. An empty one is left out, from the legend too. */
void kd_chart_add_layer(KdChart *chart, const KdLayer *layer);
void kd_chart_draw(KdChart *chart, const KdChartStyle *style, cairo_t *cr, int width, int height);

/* These two go by the last drawing, and return FALSE before the first. */
gboolean kd_chart_pick(KdChart *chart, double x, double y, guint *row);
gboolean kd_chart_locate(const KdChart *chart, guint row, double *x, double *y);
