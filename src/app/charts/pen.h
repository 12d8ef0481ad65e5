#pragma once

#include "app/charts/style.h"

/* Writes a chart's text and rules in its ink. */
typedef struct {
  const KdChartStyle *style;
  cairo_t *cr;
  PangoLayout *text;
  int line_height;
} KdPen;

KdPen kd_pen_take(const KdChartStyle *style, cairo_t *cr);
void kd_pen_clear(KdPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdPen, kd_pen_clear)

/* Cuts later text short in the middle where it is wider than this; -1 lifts the limit. */
void kd_pen_limit(const KdPen *pen, double width);
int kd_pen_measure(const KdPen *pen, const char *text);
/* `align` is the fraction of the text that lies left of x. It is centred on y. */
void kd_pen_write(const KdPen *pen, const char *text, double x, double y, double align);
/* The same in the current source. */
void kd_pen_stamp(const KdPen *pen, const char *text, double x, double y, double align);
void kd_pen_fill(const KdPen *pen, double opacity, double x, double y, double width, double height);
