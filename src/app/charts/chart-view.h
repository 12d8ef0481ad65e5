#pragma once

#include <adwaita.h>

#include "app/charts/chart.h"
#include "results/table.h"

/* Shows a chart, rings the selected row, and describes the row under the pointer.
 *
 * Signals:
 *   picked (guint row)             a click, with KD_NO_ROW if it hit nothing
 *   describe (guint row) -> char * plain text to show beside the pointer
 *   boxed (const KdFrame *box)     a box was dragged, over these ranges
 *   zoomed (gboolean is_zoomed)
 */
#define KD_TYPE_CHART_VIEW (kd_chart_view_get_type())
G_DECLARE_FINAL_TYPE(KdChartView, kd_chart_view, KD, CHART_VIEW, GtkWidget)

/* Takes the chart, which may be NULL. The former one stays on show until this is drawn. */
void kd_chart_view_set_chart(KdChartView *self, KdChart *chart);
void kd_chart_view_set_selected(KdChartView *self, guint row);
gboolean kd_chart_view_has_chart(KdChartView *self);
/* Draws the chart at the view's size, for a white page. */
void kd_chart_view_print(KdChartView *self, cairo_t *cr);

typedef enum {
  KD_CHART_BOXES = 1 << 0, /* dragging draws a box */
  KD_CHART_ZOOMS = 1 << 1, /* the wheel, + and - zoom; Shift and dragging, or the arrows, pan */
} KdChartGestures;

void kd_chart_view_set_gestures(KdChartView *self, KdChartGestures gestures);
/* The zoom outlasts a change of chart, until this is called. */
void kd_chart_view_reset_zoom(KdChartView *self);
/* Whether the latest chart has yet to be drawn. */
gboolean kd_chart_view_is_drawing(KdChartView *self);
