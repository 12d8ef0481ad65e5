#pragma once

#include "app/charts/chart-view.h"

struct _KdChartView {
  GtkWidget parent_instance;
  KdChart *chart;
  KdChart *drawn;      /* the copy of a chart that `drawing` shows, or NULL */
  GdkTexture *drawing; /* kept, so that moving the pointer does not draw every point again */
  gboolean is_stale, is_rendering;
  GtkWidget *tip;
  guint selected, hovered;
  double pointer_x, pointer_y;

  KdChartGestures gestures;
  gboolean is_zoomed;
  KdFrame zoom;    /* the ranges on show while zoomed */
  KdFrame grabbed; /* as they were when a drag began */
  enum { KD_DRAG_NONE, KD_DRAG_BOX, KD_DRAG_PAN } drag;
  graphene_rect_t box; /* from where the drag began; its size may be negative */
};

void kd_chart_view_redraw(KdChartView *self);
void kd_chart_view_hover(KdChartView *self, guint row);
/* The row at a place, or KD_NO_ROW. */
guint kd_chart_view_pick(KdChartView *self, double x, double y);
void kd_chart_view_add_gestures(KdChartView *self);
