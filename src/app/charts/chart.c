#include "app/charts/chart.h"

#include <math.h>

#include "app/charts/picker.h"

/* In pixels. */
enum {
  MARGIN = 12,
  GAP = 6,
  KEY_WIDTH = 18,
  LANE_HEIGHT = 12,
  X_TICK_ROOM = 70,
  Y_TICK_ROOM = 24,
  PICK_RADIUS = 14,
};
#define TEXT_OPACITY 0.8
#define GRID_OPACITY 0.12
#define BASELINE_OPACITY 0.4
#define LANE_OPACITY 0.05

struct KdChart {
  KdAxis x, y;
  GArray *layers;
  KdFrame frame;
  int width, height; /* of the last drawing; 0 before it */
  KdPicker *picker;  /* made when first needed */
};

typedef struct {
  const KdChartStyle *style;
  cairo_t *cr;
  PangoLayout *text;
  int line_height;
} Pen;

KdChart *kd_chart_new(const KdAxis *x, const KdAxis *y) {
  KdChart *chart = g_new(KdChart, 1);
  *chart = (KdChart){*x, *y, g_array_new(FALSE, FALSE, sizeof(KdLayer)), {x->scale, y->scale}};
  return chart;
}

void kd_chart_free(KdChart *chart) {
  g_array_unref(chart->layers);
  g_clear_pointer(&chart->picker, kd_picker_free);
  g_free(chart);
}

void kd_chart_add_layer(KdChart *chart, const KdLayer *layer) {
  if (layer->count > 0)
    g_array_append_vals(chart->layers, layer, 1);
}

static KdLayer *get_layer(const KdChart *chart, guint index) {
  return &g_array_index(chart->layers, KdLayer, index);
}

static int measure(const Pen *pen, const char *text) {
  int width;
  pango_layout_set_text(pen->text, text, -1);
  pango_layout_get_pixel_size(pen->text, &width, NULL);
  return width;
}

/* `align` is the fraction of the text that lies left of x. It is centred on y. */
static void write_text(const Pen *pen, const char *text, double x, double y, double align) {
  kd_style_use_ink(pen->style, pen->cr, TEXT_OPACITY);
  cairo_move_to(pen->cr, round(x - align * measure(pen, text)), round(y - pen->line_height / 2.0));
  pango_cairo_show_layout(pen->cr, pen->text);
}

static void fill_box(const Pen *pen, double opacity, double x, double y, double width,
                     double height) {
  kd_style_use_ink(pen->style, pen->cr, opacity);
  cairo_rectangle(pen->cr, round(x), round(y), width, height);
  cairo_fill(pen->cr);
}

/* Returns where the legend ends. */
static int draw_legend(const KdChart *chart, const Pen *pen) {
  int x = MARGIN, y = MARGIN + pen->line_height / 2;
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    if (!layer->label)
      continue;
    int width = KEY_WIDTH + GAP / 2 + measure(pen, layer->label);
    if (x > MARGIN && x + width > chart->width - MARGIN) {
      x = MARGIN;
      y += pen->line_height + GAP / 2;
    }
    kd_layer_draw_key(layer, pen->style, pen->cr, x + KEY_WIDTH / 2.0, y);
    write_text(pen, layer->label, x + width, y, 1);
    x += width + MARGIN;
  }
  return y + pen->line_height / 2;
}

/* Returns where the lanes end. */
static int stack_lanes(KdChart *chart, int top) {
  for (guint i = 0; i < chart->layers->len; i++) {
    if (get_layer(chart, i)->kind == KD_LAYER_LANE) {
      get_layer(chart, i)->lane_y = top + LANE_HEIGHT / 2.0;
      top += LANE_HEIGHT;
    }
  }
  return top;
}

/* Also places the plot's left edge, which depends on the labels. */
static void draw_y_axis(KdChart *chart, const Pen *pen) {
  KdScale *x = &chart->frame.x, *y = &chart->frame.y;
  g_autoptr(GArray) ticks =
      kd_ticks_find(y, chart->y.unit, MAX(3, (guint)((y->start - y->end) / Y_TICK_ROOM)));
  /* Room for a usual label, so that the plot does not shift as results arrive. */
  int widest = measure(pen, "000 ms");
  for (guint i = 0; i < ticks->len; i++) {
    int width = measure(pen, g_array_index(ticks, KdTick, i).label);
    widest = MAX(widest, width);
  }
  x->start = MARGIN + (chart->y.title ? pen->line_height + GAP : 0) + widest + GAP;
  x->end = MAX(x->start + 1, chart->width - 2 * MARGIN);
  for (guint i = 0; i < ticks->len; i++) {
    const KdTick *tick = &g_array_index(ticks, KdTick, i);
    double pixel = kd_scale_to_pixel(y, tick->value);
    fill_box(pen, GRID_OPACITY, x->start, pixel, x->end - x->start, 1);
    write_text(pen, tick->label, x->start - GAP, pixel, 1);
  }
  if (chart->y.title) {
    cairo_save(pen->cr);
    cairo_rotate(pen->cr, -G_PI / 2);
    write_text(pen, chart->y.title, -(y->start + y->end) / 2, MARGIN + pen->line_height / 2.0, 0.5);
    cairo_restore(pen->cr);
  }
}

static void draw_x_axis(const KdChart *chart, const Pen *pen) {
  const KdScale *x = &chart->frame.x;
  double bottom = chart->frame.y.start, labels = bottom + GAP + pen->line_height / 2.0;
  g_autoptr(GArray) ticks =
      kd_ticks_find(x, chart->x.unit, MAX(2, (guint)((x->end - x->start) / X_TICK_ROOM) + 1));
  fill_box(pen, BASELINE_OPACITY, x->start, bottom, x->end - x->start, 1);
  for (guint i = 0; i < ticks->len; i++) {
    const KdTick *tick = &g_array_index(ticks, KdTick, i);
    double pixel = kd_scale_to_pixel(x, tick->value);
    fill_box(pen, BASELINE_OPACITY, pixel, bottom + 1, 1, GAP / 2.0);
    write_text(pen, tick->label, pixel, labels, 0.5);
  }
  if (chart->x.title)
    write_text(pen, chart->x.title, (x->start + x->end) / 2, labels + pen->line_height, 0.5);
}

void kd_chart_draw(KdChart *chart, const KdChartStyle *style, cairo_t *cr, int width, int height) {
  g_autoptr(PangoLayout) text = pango_cairo_create_layout(cr);
  Pen pen = {style, cr, text};
  pango_layout_set_font_description(text, style->font);
  pango_layout_get_pixel_size(text, NULL, &pen.line_height);
  chart->width = width;
  chart->height = height;
  g_clear_pointer(&chart->picker, kd_picker_free);

  KdFrame *frame = &chart->frame;
  int lanes_top = draw_legend(chart, &pen) + GAP, lanes_bottom = stack_lanes(chart, lanes_top);
  frame->y.end = lanes_bottom + GAP;
  frame->y.start =
      MAX(frame->y.end + 1, height - 2 * GAP - pen.line_height * (chart->x.title ? 2 : 1));
  draw_y_axis(chart, &pen);
  draw_x_axis(chart, &pen);
  fill_box(&pen, LANE_OPACITY, frame->x.start, lanes_top, frame->x.end - frame->x.start,
           lanes_bottom - lanes_top);
  for (guint i = 0; i < chart->layers->len; i++)
    kd_layer_draw(get_layer(chart, i), frame, style, cr);
}

static KdPicker *make_picker(const KdChart *chart) {
  KdPicker *picker = kd_picker_new(chart->width, chart->height);
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    double x, y;
    for (guint point = 0; kd_layer_has_markers(layer) && point < layer->count; point++)
      if (kd_layer_place(layer, &chart->frame, point, &x, &y))
        kd_picker_add(picker, x, y, kd_layer_get_row(layer, point));
  }
  return picker;
}

gboolean kd_chart_pick(KdChart *chart, double x, double y, guint *row) {
  if (!chart->picker)
    chart->picker = make_picker(chart);
  return kd_picker_find(chart->picker, x, y, PICK_RADIUS, row);
}

static guint find_point(const KdLayer *layer, guint row) {
  if (!layer->rows)
    return row;
  guint point = 0;
  while (point < layer->count && layer->rows[point] != row)
    point++;
  return point;
}

gboolean kd_chart_locate(const KdChart *chart, guint row, double *x, double *y) {
  for (guint i = 0; chart->width > 0 && i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    guint point = kd_layer_has_markers(layer) ? find_point(layer, row) : layer->count;
    if (point < layer->count && kd_layer_place(layer, &chart->frame, point, x, y))
      return TRUE;
  }
  return FALSE;
}
