#pragma once

#include "app/charts/layer.h"
#include "app/charts/pen.h"
#include "app/charts/ticks.h"

/* In pixels: round a chart, and between its parts. */
enum { KD_CHART_MARGIN = 12, KD_CHART_GAP = 6 };

typedef struct {
  const char *title; /* borrowed, or NULL */
  KdUnit unit;
  KdScale scale;             /* the range to show; the chart chooses its pixels */
  const char *const *levels; /* borrowed names of the values 0, 1, 2…, ending with NULL; or NULL */
  gboolean is_bare;          /* it has no labels */
} KdAxis;

/* Fits the frame between `top` and the chart's edges, and draws both axes round it. */
void kd_axes_draw(const KdAxis *x, const KdAxis *y, const KdPen *pen, int top, int width,
                  int height, KdFrame *frame);
/* A strip of the colours that `axis` maps to, with its ticks, at the right edge from `top`
 * down. Returns where the room to its left ends. */
int kd_axes_draw_shades(const KdAxis *axis, const KdPen *pen, int top, int width);
