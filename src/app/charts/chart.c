#include "app/charts/chart.h"

#include <math.h>

/* In pixels. */
enum {
  MARGIN = KD_CHART_MARGIN,
  GAP = KD_CHART_GAP,
  KEY_WIDTH = 18,
  LANE_HEIGHT = 12,
  PICK_RADIUS = 14
};
#define NAMED_PICK_RADIUS 8.0
/* These are searched one by one whenever the pointer moves. */
#define MOST_NAMED_POINTS 1000
#define LANE_OPACITY 0.05

struct KdChart {
  KdAxis x, y, shading;
  GArray *layers;
  GPtrArray *kept; /* shared with copies */
  KdFrame frame;
  int width, height; /* of the last drawing; 0 before it */
  KdPicker *picker;  /* made when first needed */
};

KdChart *kd_chart_new(void) {
  KdChart *chart = g_new0(KdChart, 1);
  chart->layers = g_array_new(FALSE, FALSE, sizeof(KdLayer));
  chart->kept = g_ptr_array_new_with_free_func(g_free);
  return chart;
}

void kd_chart_set_axes(KdChart *chart, const KdAxis *x, const KdAxis *y) {
  chart->x = *x;
  chart->y = *y;
  chart->frame.x = x->scale;
  chart->frame.y = y->scale;
}

void kd_chart_set_shading(KdChart *chart, const KdAxis *shading) {
  chart->shading = *shading;
  chart->frame.shade = shading->scale;
  chart->frame.shade.start = 0;
  chart->frame.shade.end = 1;
}

KdChart *kd_chart_copy(const KdChart *chart, const KdFrame *zoom) {
  KdChart *copy = g_memdup2(chart, sizeof *chart);
  copy->layers = g_array_copy(chart->layers);
  copy->kept = g_ptr_array_ref(chart->kept);
  copy->picker = NULL;
  copy->width = copy->height = 0;
  if (zoom) {
    copy->frame.x = zoom->x;
    copy->frame.y = zoom->y;
  }
  return copy;
}

void kd_chart_free(KdChart *chart) {
  g_array_unref(chart->layers);
  g_ptr_array_unref(chart->kept);
  g_clear_pointer(&chart->picker, kd_picker_free);
  g_free(chart);
}

gpointer kd_chart_keep(KdChart *chart, gpointer memory) {
  g_ptr_array_add(chart->kept, memory);
  return memory;
}

const char *const *kd_chart_keep_texts(KdChart *chart, GStrv texts) {
  for (GStrv text = texts; text && *text; text++)
    kd_chart_keep(chart, *text);
  return kd_chart_keep(chart, (gpointer)texts);
}

KdFrame kd_chart_get_frame(const KdChart *chart) {
  return chart->frame;
}

void kd_chart_add_layer(KdChart *chart, const KdLayer *layer) {
  if (layer->count > 0)
    g_array_append_vals(chart->layers, layer, 1);
}

static KdLayer *get_layer(const KdChart *chart, guint index) {
  return &g_array_index(chart->layers, KdLayer, index);
}

guint64 kd_chart_count_points(const KdChart *chart) {
  guint64 count = 0;
  for (guint i = 0; i < chart->layers->len; i++)
    count += get_layer(chart, i)->count;
  return count;
}

/* Returns where the legend ends. */
static int draw_legend(const KdChart *chart, const KdPen *pen) {
  int x = MARGIN, y = GAP + pen->line_height / 2, right = chart->width - MARGIN, bottom = 0;
  if (chart->shading.title) {
    right = kd_axes_draw_shades(&chart->shading, pen, GAP, chart->width);
    kd_pen_limit(pen, MAX(right - MARGIN, 0));
    kd_pen_write(pen, chart->shading.title, right, y - GAP / 2.0, 1);
    kd_pen_limit(pen, -1);
    y += pen->line_height - GAP / 2;
    bottom = y + pen->line_height / 2;
  }
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    if (!layer->label)
      continue;
    int width = KEY_WIDTH + GAP / 2 + kd_pen_measure(pen, layer->label);
    if (x + width > right && (x > MARGIN || right < chart->width - MARGIN)) {
      x = MARGIN;
      y += pen->line_height + GAP / 2;
      right = chart->width - MARGIN;
    }
    kd_layer_draw_key(layer, pen->style, pen->cr, x + KEY_WIDTH / 2.0, y);
    kd_pen_write(pen, layer->label, x + width, y, 1);
    x += width + MARGIN;
    bottom = y + pen->line_height / 2;
  }
  return bottom;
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

void kd_chart_draw(KdChart *chart, const KdChartStyle *style, cairo_t *cr, int width, int height) {
  g_auto(KdPen) pen = kd_pen_take(style, cr);
  chart->width = width;
  chart->height = height;
  g_clear_pointer(&chart->picker, kd_picker_free);

  KdFrame *frame = &chart->frame;
  int lanes_top = draw_legend(chart, &pen) + GAP, lanes_bottom = stack_lanes(chart, lanes_top);
  kd_axes_draw(&chart->x, &chart->y, &pen, lanes_bottom + GAP, width, height, frame);
  kd_pen_fill(&pen, LANE_OPACITY, frame->x.start, lanes_top, frame->x.end - frame->x.start,
              lanes_bottom - lanes_top);
  for (guint i = 0; i < chart->layers->len; i++)
    kd_layer_draw(get_layer(chart, i), frame, style, cr);
}

/* Rows that the legend names are picked before the crowd that they stand in. */
static gboolean pick_named(const KdChart *chart, double x, double y, guint *row) {
  double least = NAMED_PICK_RADIUS, at_x, at_y;
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    if (layer->kind != KD_LAYER_POINTS || !layer->label || layer->is_faint ||
        layer->count > MOST_NAMED_POINTS)
      continue;
    for (guint point = 0; point < layer->count; point++) {
      if (kd_layer_place(layer, &chart->frame, point, &at_x, &at_y) &&
          hypot(at_x - x, at_y - y) < least) {
        least = hypot(at_x - x, at_y - y);
        *row = kd_layer_get_row(layer, point);
      }
    }
  }
  return least < NAMED_PICK_RADIUS;
}

gboolean kd_chart_pick(KdChart *chart, double x, double y, guint *row) {
  if (chart->width == 0)
    return FALSE;
  if (!chart->picker) {
    chart->picker = kd_picker_new(chart->width, chart->height);
    for (guint i = 0; i < chart->layers->len; i++)
      kd_layer_add_to_picker(get_layer(chart, i), &chart->frame, chart->picker);
  }
  if (pick_named(chart, x, y, row) || kd_picker_find(chart->picker, x, y, PICK_RADIUS, row))
    return TRUE;
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    if (layer->painter && layer->painter->pick) {
      *row = layer->painter->pick(layer->data, kd_scale_to_value(&chart->frame.x, x),
                                  kd_scale_to_value(&chart->frame.y, y));
      return *row != G_MAXUINT;
    }
  }
  return FALSE;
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

gboolean kd_chart_step(const KdChart *chart, gboolean forward, guint *row) {
  for (guint i = 0; i < chart->layers->len; i++) {
    const KdLayer *layer = get_layer(chart, i);
    if (!layer->is_route)
      continue;
    guint point = find_point(layer, *row);
    if (point == layer->count)
      point = 0;
    else
      point = forward ? MIN(point + 1, layer->count - 1) : MAX(point, 1) - 1;
    *row = layer->rows[point];
    return TRUE;
  }
  return FALSE;
}
