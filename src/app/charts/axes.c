#include "app/charts/axes.h"

#include <math.h>

/* In pixels. */
enum {
  MARGIN = KD_CHART_MARGIN,
  GAP = KD_CHART_GAP,
  X_TICK_ROOM = 70,
  Y_TICK_ROOM = 24,
  STRIP_WIDTH = 280,
  STRIP_HEIGHT = 6
};
#define GRID_OPACITY 0.12
#define BASELINE_OPACITY 0.4
/* Of the chart's width, the most that the names of levels may take. */
#define WIDEST_LABELS 0.4
/* A round step is under 2.5 times the one asked for, so asking for five steps gives two. */
#define TICKS_THAT_GIVE_TWO 6

static const char *get_label(const KdAxis *axis, const GArray *ticks, guint index) {
  const KdTick *tick = &g_array_index(ticks, KdTick, index);
  return axis->levels ? axis->levels[(guint)tick->value] : tick->label;
}

static double get_pixel(const KdScale *scale, const GArray *ticks, guint index) {
  return kd_scale_to_pixel(scale, g_array_index(ticks, KdTick, index).value);
}

static int measure_widest(const KdAxis *axis, const GArray *ticks, const KdPen *pen) {
  int widest = 0;
  for (guint i = 0; i < ticks->len; i++) {
    int width = kd_pen_measure(pen, get_label(axis, ticks, i));
    widest = MAX(widest, width);
  }
  return widest;
}

/* Every level in view, or every second, third… so that each has `room` pixels. */
static GArray *find_levels(const KdAxis *axis, const KdScale *scale, double room) {
  GArray *ticks = g_array_new(FALSE, FALSE, sizeof(KdTick));
  double stride = ceil(room * (scale->high - scale->low) / fabs(scale->end - scale->start));
  guint count = g_strv_length((GStrv)axis->levels);
  for (guint level = 0; level < count && level <= scale->high;
       level += (guint)CLAMP(stride, 1, count))
    if (level >= scale->low)
      g_array_append_val(ticks, ((KdTick){.value = level}));
  return ticks;
}

/* Drops every second tick until neighbours are `room` pixels apart. */
static GArray *thin_out(GArray *ticks, const KdScale *scale, double room) {
  while (ticks->len > 1 && fabs(get_pixel(scale, ticks, 1) - get_pixel(scale, ticks, 0)) < room)
    for (guint i = 1; i < ticks->len; i++)
      g_array_remove_index(ticks, i);
  return ticks;
}

/* Rounding the step up can leave a narrow axis with one tick, which gives no sense of scale. */
static GArray *find_numbers_across(const KdAxis *axis, const KdScale *scale, const KdPen *pen) {
  guint most = MAX(2, (guint)((scale->end - scale->start) / X_TICK_ROOM) + 1);
  GArray *ticks = kd_ticks_find(scale, axis->unit, most);
  for (; ticks->len < 2 && most < TICKS_THAT_GIVE_TWO; most++) {
    g_array_unref(ticks);
    ticks = kd_ticks_find(scale, axis->unit, most + 1);
  }
  return thin_out(ticks, scale, measure_widest(axis, ticks, pen) + GAP);
}

static GArray *find_across(const KdAxis *axis, const KdScale *scale, const KdPen *pen) {
  if (!axis->levels)
    return find_numbers_across(axis, scale, pen);
  g_autoptr(GArray) most = find_levels(axis, scale, pen->line_height);
  return find_levels(axis, scale, MAX(pen->line_height, measure_widest(axis, most, pen) + GAP));
}

static GArray *find_up(const KdAxis *axis, const KdScale *scale, const KdPen *pen) {
  double room = pen->line_height - GAP;
  if (axis->levels)
    return find_levels(axis, scale, room);
  guint most = MAX(4, (guint)((scale->start - scale->end) / Y_TICK_ROOM) + 1);
  return thin_out(kd_ticks_find(scale, axis->unit, most), scale, room);
}

static void draw_y_labels(const KdAxis *axis, const KdPen *pen, int width, int height,
                          KdFrame *frame) {
  KdScale *x = &frame->x, *y = &frame->y;
  g_autoptr(GArray) ticks = find_up(axis, y, pen);
  kd_pen_limit(pen, width * WIDEST_LABELS);
  /* Room for a usual label, so that the plot does not shift as results arrive. */
  int usual = axis->levels ? 0 : kd_pen_measure(pen, "0000 ms");
  int widest = measure_widest(axis, ticks, pen);
  x->start += (axis->title ? pen->line_height + GAP : 0) + MAX(usual, widest) + GAP;
  x->end = MAX(x->start + 1, x->end);
  for (guint i = 0; i < ticks->len; i++) {
    double pixel = get_pixel(y, ticks, i);
    if (!axis->levels)
      kd_pen_fill(pen, GRID_OPACITY, x->start, pixel, x->end - x->start, 1);
    kd_pen_write(pen, get_label(axis, ticks, i), x->start - GAP, pixel, 1);
  }
  if (axis->title) {
    /* Beside a short plot, the title goes on down past the labels of the other axis. */
    double top = y->end - GAP;
    kd_pen_limit(pen, MAX(0, height - top));
    double middle = fmax((y->start + y->end) / 2, top + kd_pen_measure(pen, axis->title) / 2.0);
    cairo_save(pen->cr);
    cairo_rotate(pen->cr, -G_PI / 2);
    kd_pen_write(pen, axis->title, -middle, MARGIN + pen->line_height / 2.0, 0.5);
    cairo_restore(pen->cr);
  }
  kd_pen_limit(pen, -1);
}

static void draw_ticks_across(const KdAxis *axis, const KdScale *scale, const KdPen *pen,
                              double top) {
  g_autoptr(GArray) ticks = find_across(axis, scale, pen);
  for (guint i = 0; i < ticks->len; i++) {
    double pixel = get_pixel(scale, ticks, i);
    kd_pen_fill(pen, BASELINE_OPACITY, pixel, top, 1, GAP / 2.0);
    kd_pen_write(pen, get_label(axis, ticks, i), pixel, top + GAP - 1 + pen->line_height / 2.0,
                 0.5);
  }
}

void kd_axes_draw(const KdAxis *x, const KdAxis *y, const KdPen *pen, int top, int width,
                  int height, KdFrame *frame) {
  int below = x->is_bare ? GAP : 2 * GAP + pen->line_height * (x->title ? 2 : 1);
  frame->y.end = top;
  frame->y.start = MAX(top + 1, height - below);
  frame->x.start = MARGIN;
  frame->x.end = MAX(MARGIN + 1, width - (y->is_bare ? 1 : 2) * MARGIN);
  if (!y->is_bare)
    draw_y_labels(y, pen, width, height, frame);
  double left = frame->x.start, right = frame->x.end, bottom = frame->y.start;
  if (!x->is_bare || !y->is_bare)
    kd_pen_fill(pen, BASELINE_OPACITY, left, bottom, right - left, 1);
  if (x->is_bare)
    return;
  draw_ticks_across(x, &frame->x, pen, bottom + 1);
  if (x->title)
    kd_pen_write(pen, x->title, (left + right) / 2, bottom + GAP + 1.5 * pen->line_height, 0.5);
}

int kd_axes_draw_shades(const KdAxis *axis, const KdPen *pen, int top, int width) {
  KdScale scale = axis->scale;
  scale.end = width - 2 * MARGIN;
  scale.start = scale.end - STRIP_WIDTH;
  for (int x = 0; x < STRIP_WIDTH; x++) {
    double shade = (x + 0.5) / STRIP_WIDTH;
    if (axis->levels) {
      double span = scale.high - scale.low;
      shade = (round(scale.low + shade * span) - scale.low) / span;
    }
    GdkRGBA colour = kd_style_get_shade(pen->style, shade);
    gdk_cairo_set_source_rgba(pen->cr, &colour);
    cairo_rectangle(pen->cr, scale.start + x, top, 1, STRIP_HEIGHT);
    cairo_fill(pen->cr);
  }
  draw_ticks_across(axis, &scale, pen, top + STRIP_HEIGHT);
  return (int)scale.start - MARGIN;
}
