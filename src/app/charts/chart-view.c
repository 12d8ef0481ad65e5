#include <math.h>

#include "app/charts/chart-view-private.h"

enum { RING_RADIUS = 7, TIP_OFFSET = 14, TIP_WIDTH_CHARS = 52, TIP_LINES = 4 };
#define FONT_SCALE 0.85
#define BOX_OPACITY 0.12f
/* Drawing this many takes a few milliseconds. More are left to a worker thread. */
#define MOST_POINTS_DRAWN_AT_ONCE 1000

G_DEFINE_FINAL_TYPE(KdChartView, kd_chart_view, GTK_TYPE_WIDGET)

static guint describe_signal;

void kd_chart_view_redraw(KdChartView *self) {
  self->is_stale = TRUE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static KdChartStyle get_style(KdChartView *self) {
  KdChartStyle style = {.dark = adw_style_manager_get_dark(adw_style_manager_get_default())};
  gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(self)), &style.ink);
  return style;
}

static PangoFontDescription *make_font(GtkWidget *widget) {
  PangoFontDescription *font = pango_font_description_copy(
      pango_context_get_font_description(gtk_widget_get_pango_context(widget)));
  double size = pango_font_description_get_size(font) * FONT_SCALE;
  if (pango_font_description_get_size_is_absolute(font))
    pango_font_description_set_absolute_size(font, size);
  else
    pango_font_description_set_size(font, (int)size);
  return font;
}

typedef struct {
  KdChart *chart;
  KdChartStyle style;
  PangoFontDescription *font;
  int width, height, density;
  GBytes *pixels;
} Drawing;

static void free_drawing(gpointer data) {
  Drawing *drawing = data;
  g_clear_pointer(&drawing->chart, kd_chart_free);
  pango_font_description_free(drawing->font);
  g_bytes_unref(drawing->pixels);
  g_free(drawing);
}

static KdChart *copy_chart(KdChartView *self) {
  return kd_chart_copy(self->chart, self->is_zoomed ? &self->zoom : NULL);
}

static void render(Drawing *drawing) {
  int width = drawing->width * drawing->density, height = drawing->height * drawing->density;
  int stride = width * (int)sizeof(guint32);
  guchar *pixels = g_malloc0_n(height, stride);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
  cairo_surface_set_device_scale(surface, drawing->density, drawing->density);
  cairo_t *cr = cairo_create(surface);
  drawing->style.font = drawing->font;
  kd_chart_draw(drawing->chart, &drawing->style, cr, drawing->width, drawing->height);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  drawing->pixels = g_bytes_new_take(pixels, (gsize)height * stride);
}

static void render_in_thread(GTask *task, gpointer source, gpointer data,
                             GCancellable *cancellable) {
  Drawing *drawing = data;
  guint row;
  render(drawing);
  kd_chart_pick(drawing->chart, 0, 0, &row); /* the first pick is slow */
  g_task_return_boolean(task, TRUE);
}

static void forget_drawing(KdChartView *self) {
  g_clear_pointer(&self->drawn, kd_chart_free);
  g_clear_object(&self->drawing);
}

static void adopt(KdChartView *self, Drawing *drawing) {
  int width = drawing->width * drawing->density;
  forget_drawing(self);
  self->drawn = g_steal_pointer(&drawing->chart);
  self->drawing =
      gdk_memory_texture_new(width, drawing->height * drawing->density, GDK_MEMORY_DEFAULT,
                             drawing->pixels, width * sizeof(guint32));
  KdFrame frame = kd_chart_get_frame(self->drawn);
  self->zoom.x.start = frame.x.start;
  self->zoom.x.end = frame.x.end;
  self->zoom.y.start = frame.y.start;
  self->zoom.y.end = frame.y.end;
}

static void on_rendered(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(KdChartView) self = data;
  self->is_rendering = FALSE;
  if (!self->chart)
    return;
  adopt(self, g_task_get_task_data(G_TASK(result)));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void start_drawing(KdChartView *self, int width, int height, int density) {
  Drawing *drawing = g_new(Drawing, 1);
  *drawing = (Drawing){copy_chart(self), get_style(self), make_font(GTK_WIDGET(self)), width,
                       height,           density};
  self->is_stale = FALSE;
  if (kd_chart_count_points(self->chart) > MOST_POINTS_DRAWN_AT_ONCE) {
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_rendered, g_object_ref(self));
    g_task_set_task_data(task, drawing, free_drawing);
    self->is_rendering = TRUE;
    g_task_run_in_thread(task, render_in_thread);
    return;
  }
  render(drawing);
  adopt(self, drawing);
  free_drawing(drawing);
}

gboolean kd_chart_view_is_drawing(KdChartView *self) {
  return self->chart && (self->is_stale || self->is_rendering);
}

static void draw_box(KdChartView *self, GtkSnapshot *snapshot) {
  GdkRGBA ink = get_style(self).ink, wash = ink;
  wash.alpha *= BOX_OPACITY;
  GskRoundedRect box;
  gsk_rounded_rect_init_from_rect(&box, &self->box, 0);
  gtk_snapshot_append_color(snapshot, &wash, &box.bounds);
  gtk_snapshot_append_border(snapshot, &box, (float[]){1, 1, 1, 1},
                             (GdkRGBA[]){ink, ink, ink, ink});
}

static void draw_ring(KdChartView *self, GtkSnapshot *snapshot, guint row, double opacity) {
  double x, y;
  if (row == KD_NO_ROW || !kd_chart_locate(self->drawn, row, &x, &y))
    return;
  const float reach = RING_RADIUS + 2;
  cairo_t *cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(floor(x) - reach, floor(y) - reach,
                                                              2 * reach + 1, 2 * reach + 1));
  KdChartStyle style = get_style(self);
  kd_style_use_ink(&style, cr, opacity);
  cairo_arc(cr, x, y, RING_RADIUS, 0, 2 * G_PI);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

static void snapshot_view(GtkWidget *widget, GtkSnapshot *snapshot) {
  KdChartView *self = KD_CHART_VIEW(widget);
  int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
  int density = gtk_widget_get_scale_factor(widget);
  if (!self->chart || width <= 0 || height <= 0)
    return;
  if (!self->is_rendering)
    self->is_stale |= !self->drawing || gdk_texture_get_width(self->drawing) != width * density ||
                      gdk_texture_get_height(self->drawing) != height * density;
  if (self->is_stale && !self->is_rendering)
    start_drawing(self, width, height, density);
  if (!self->drawing)
    return;
  gtk_snapshot_append_texture(snapshot, self->drawing, &GRAPHENE_RECT_INIT(0, 0, width, height));
  if (self->drag == KD_DRAG_BOX)
    draw_box(self, snapshot);
  draw_ring(self, snapshot, self->hovered, 0.5);
  draw_ring(self, snapshot, self->selected, 1);
  gtk_widget_snapshot_child(widget, self->tip, snapshot);
}

/* After the pointer if there is room, or else before it. */
static int place_tip(double pointer, int size, int room) {
  int after = (int)pointer + TIP_OFFSET;
  return after + size <= room ? after : MAX(0, (int)pointer - TIP_OFFSET - size);
}

static void allocate(GtkWidget *widget, int width, int height, int baseline) {
  KdChartView *self = KD_CHART_VIEW(widget);
  if (!gtk_widget_should_layout(self->tip))
    return;
  GtkAllocation box;
  gtk_widget_measure(self->tip, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &box.width, NULL, NULL);
  gtk_widget_measure(self->tip, GTK_ORIENTATION_VERTICAL, box.width, NULL, &box.height, NULL, NULL);
  box.x = place_tip(self->pointer_x, box.width, width);
  box.y = place_tip(self->pointer_y, box.height, height);
  gtk_widget_size_allocate(self->tip, &box, -1);
}

guint kd_chart_view_pick(KdChartView *self, double x, double y) {
  guint row;
  return self->drawn && kd_chart_pick(self->drawn, x, y, &row) ? row : KD_NO_ROW;
}

void kd_chart_view_hover(KdChartView *self, guint row) {
  if (row == self->hovered)
    return;
  self->hovered = row;
  g_autofree char *text = NULL;
  if (row != KD_NO_ROW)
    g_signal_emit(self, describe_signal, 0, row, &text);
  gtk_label_set_text(GTK_LABEL(self->tip), text ? text : "");
  gtk_widget_set_visible(self->tip, text != NULL);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), row == KD_NO_ROW ? NULL : "pointer");
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_motion(KdChartView *self, double x, double y) {
  self->pointer_x = x;
  self->pointer_y = y;
  kd_chart_view_hover(self,
                      self->drag == KD_DRAG_NONE ? kd_chart_view_pick(self, x, y) : KD_NO_ROW);
}

static void on_leave(KdChartView *self) {
  kd_chart_view_hover(self, KD_NO_ROW);
}

void kd_chart_view_set_chart(KdChartView *self, KdChart *chart) {
  g_clear_pointer(&self->chart, kd_chart_free);
  self->chart = chart;
  if (!chart) {
    forget_drawing(self);
    kd_chart_view_hover(self, KD_NO_ROW);
    self->drag = KD_DRAG_NONE; /* its ranges are those of the chart that has gone */
  }
  kd_chart_view_redraw(self);
}

void kd_chart_view_set_selected(KdChartView *self, guint row) {
  self->selected = row;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

gboolean kd_chart_view_has_chart(KdChartView *self) {
  return self->chart != NULL;
}

void kd_chart_view_print(KdChartView *self, cairo_t *cr) {
  GtkWidget *widget = GTK_WIDGET(self);
  g_autoptr(PangoFontDescription) font = make_font(widget);
  KdChartStyle style = {.ink = {.alpha = 1}, .font = font};
  g_autoptr(KdChart) chart = copy_chart(self);
  kd_chart_draw(chart, &style, cr, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
}

static void css_changed(GtkWidget *widget, GtkCssStyleChange *change) {
  GTK_WIDGET_CLASS(kd_chart_view_parent_class)->css_changed(widget, change);
  kd_chart_view_redraw(KD_CHART_VIEW(widget));
}

static void dispose(GObject *object) {
  KdChartView *self = KD_CHART_VIEW(object);
  g_clear_pointer(&self->chart, kd_chart_free);
  forget_drawing(self);
  g_clear_pointer(&self->tip, gtk_widget_unparent);
  G_OBJECT_CLASS(kd_chart_view_parent_class)->dispose(object);
}

static void kd_chart_view_class_init(KdChartViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget_class->snapshot = snapshot_view;
  widget_class->size_allocate = allocate;
  widget_class->css_changed = css_changed;
  gtk_widget_class_set_css_name(widget_class, "chart");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new("picked", KD_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("boxed", KD_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
  g_signal_new("zoomed", KD_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_BOOLEAN);
  describe_signal =
      g_signal_new("describe", KD_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0,
                   g_signal_accumulator_first_wins, NULL, NULL, G_TYPE_STRING, 1, G_TYPE_UINT);
}

static void kd_chart_view_init(KdChartView *self) {
  self->selected = self->hovered = KD_NO_ROW;
  self->tip =
      g_object_new(GTK_TYPE_LABEL, "visible", FALSE, "can-target", FALSE, "xalign", 0.0, "wrap",
                   TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", TIP_WIDTH_CHARS,
                   "ellipsize", PANGO_ELLIPSIZE_END, "lines", TIP_LINES, NULL);
  gtk_widget_set_parent(self->tip, GTK_WIDGET(self));

  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  kd_chart_view_add_gestures(self);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(kd_chart_view_redraw), self, G_CONNECT_SWAPPED);
}
