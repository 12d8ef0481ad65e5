/* Clicking, dragging, zooming and panning in a chart view. */

#include <math.h>

#include "app/charts/chart-view-private.h"

/* What one notch of the wheel, or one key, does to the range on show. */
#define ZOOM_STEP 1.25
#define PAN_PIXELS 40
/* A shorter drag is a click. */
#define LEAST_DRAG_PIXELS 6
/* Ticks have ten digits, so a narrower range, as a share of its values, could not be labelled. */
#define NARROWEST_RANGE 1e-7

/* The ranges that were last asked for, on the pixels of the last drawing. */
static KdFrame get_frame(KdChartView *self) {
  return self->is_zoomed ? self->zoom : kd_chart_get_frame(self->drawn);
}

/* Stretches the scale by `factor` about the pixel `centre`, and moves it by `shift` pixels. */
static gboolean move_scale(KdScale *scale, double centre, double factor, double shift) {
  double low = kd_scale_to_value(scale, centre + (scale->start - centre) * factor - shift);
  double high = kd_scale_to_value(scale, centre + (scale->end - centre) * factor - shift);
  scale->low = low;
  scale->high = high;
  return isfinite(high - low) && high - low > NARROWEST_RANGE * fabs(high) &&
         (!scale->logarithmic || low > 0);
}

static void move(KdChartView *self, KdFrame frame, graphene_point_t centre, double factor,
                 double dx, double dy) {
  if (!move_scale(&frame.x, centre.x, factor, dx) || !move_scale(&frame.y, centre.y, factor, dy))
    return;
  gboolean was_zoomed = self->is_zoomed;
  self->zoom = frame;
  self->is_zoomed = TRUE;
  kd_chart_view_hover(self, KD_NO_ROW);
  kd_chart_view_redraw(self);
  if (!was_zoomed)
    g_signal_emit_by_name(self, "zoomed", TRUE);
}

void kd_chart_view_reset_zoom(KdChartView *self) {
  if (!self->is_zoomed)
    return;
  self->is_zoomed = FALSE;
  kd_chart_view_redraw(self);
  g_signal_emit_by_name(self, "zoomed", FALSE);
}

static gboolean can_zoom(KdChartView *self) {
  return self->drawn && self->gestures & KD_CHART_ZOOMS;
}

static gboolean on_scroll(KdChartView *self, double dx, double dy,
                          GtkEventControllerScroll *scroll) {
  if (!can_zoom(self))
    return FALSE;
  if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE)
    dy /= PAN_PIXELS;
  move(self, get_frame(self), GRAPHENE_POINT_INIT(self->pointer_x, self->pointer_y),
       pow(ZOOM_STEP, dy), 0, 0);
  return TRUE;
}

static gboolean on_key(KdChartView *self, guint key, guint code, GdkModifierType modifiers) {
  static const struct {
    guint key;
    int zoom, dx, dy;
  } keys[] = {{GDK_KEY_plus, -1},     {GDK_KEY_equal, -1},      {GDK_KEY_KP_Add, -1},
              {GDK_KEY_minus, 1},     {GDK_KEY_KP_Subtract, 1}, {GDK_KEY_Left, 0, 1},
              {GDK_KEY_Right, 0, -1}, {GDK_KEY_Up, 0, 0, 1},    {GDK_KEY_Down, 0, 0, -1}};
  if (!can_zoom(self) || modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  guint row = self->selected;
  if ((key == GDK_KEY_Page_Down || key == GDK_KEY_Page_Up) &&
      kd_chart_step(self->drawn, key == GDK_KEY_Page_Down, &row)) {
    g_signal_emit_by_name(self, "picked", row);
    return TRUE;
  }
  if (key == GDK_KEY_0) {
    kd_chart_view_reset_zoom(self);
    return TRUE;
  }
  KdFrame frame = get_frame(self);
  double x = (frame.x.start + frame.x.end) / 2, y = (frame.y.start + frame.y.end) / 2;
  kd_chart_locate(self->drawn, self->selected, &x, &y);
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
    if (keys[i].key == key) {
      move(self, frame, GRAPHENE_POINT_INIT(x, y), pow(ZOOM_STEP, keys[i].zoom),
           keys[i].dx * PAN_PIXELS, keys[i].dy * PAN_PIXELS);
      return TRUE;
    }
  }
  return FALSE;
}

static void on_drag_begin(KdChartView *self, double x, double y) {
  self->drag = KD_DRAG_NONE;
  self->box = GRAPHENE_RECT_INIT(x, y, 0, 0);
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static gboolean is_primary(GtkGesture *drag) {
  return gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_PRIMARY;
}

static void on_drag_update(KdChartView *self, double dx, double dy, GtkGesture *drag) {
  if (self->drag == KD_DRAG_NONE && self->drawn && hypot(dx, dy) >= LEAST_DRAG_PIXELS) {
    self->grabbed = get_frame(self);
    GdkModifierType modifiers =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(drag));
    if (can_zoom(self) && (!is_primary(drag) || modifiers & GDK_SHIFT_MASK))
      self->drag = KD_DRAG_PAN;
    else if (self->gestures & KD_CHART_BOXES)
      self->drag = KD_DRAG_BOX;
  }
  self->box.size = GRAPHENE_SIZE_INIT(dx, dy);
  if (self->drag == KD_DRAG_PAN)
    move(self, self->grabbed, self->box.origin, 1, dx, dy);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void narrow(KdScale *scale, double from, double length) {
  double a = kd_scale_to_value(scale, from), b = kd_scale_to_value(scale, from + length);
  scale->low = MIN(a, b);
  scale->high = MAX(a, b);
}

static void on_drag_end(KdChartView *self, double dx, double dy, GtkGesture *drag) {
  gboolean boxed = self->drag == KD_DRAG_BOX, clicked = self->drag == KD_DRAG_NONE;
  self->drag = KD_DRAG_NONE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (boxed) {
    KdFrame box = self->grabbed;
    narrow(&box.x, self->box.origin.x, dx);
    narrow(&box.y, self->box.origin.y, dy);
    g_signal_emit_by_name(self, "boxed", &box);
  } else if (clicked && is_primary(drag)) {
    g_signal_emit_by_name(self, "picked",
                          kd_chart_view_pick(self, self->box.origin.x, self->box.origin.y));
  }
}

void kd_chart_view_set_gestures(KdChartView *self, KdChartGestures gestures) {
  self->gestures = gestures;
  gtk_widget_set_focusable(GTK_WIDGET(self), !!(gestures & KD_CHART_ZOOMS));
}

void kd_chart_view_add_gestures(KdChartView *self) {
  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_object_connect(drag, "swapped-signal::drag-begin", on_drag_begin, self,
                   "swapped-signal::drag-update", on_drag_update, self, "swapped-signal::drag-end",
                   on_drag_end, self, NULL);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
  gtk_widget_add_controller(GTK_WIDGET(self), scroll);
  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
