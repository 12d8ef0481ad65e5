#include "app/charts/pen.h"

#include <math.h>

#define TEXT_OPACITY 0.8

KdPen kd_pen_take(const KdChartStyle *style, cairo_t *cr) {
  KdPen pen = {style, cr, pango_cairo_create_layout(cr)};
  pango_layout_set_font_description(pen.text, style->font);
  pango_layout_set_ellipsize(pen.text, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_single_paragraph_mode(pen.text, TRUE);
  pango_layout_get_pixel_size(pen.text, NULL, &pen.line_height);
  return pen;
}

void kd_pen_clear(KdPen *pen) {
  g_clear_object(&pen->text);
}

void kd_pen_limit(const KdPen *pen, double width) {
  pango_layout_set_width(pen->text, width < 0 ? -1 : pango_units_from_double(width));
}

int kd_pen_measure(const KdPen *pen, const char *text) {
  int width;
  pango_layout_set_text(pen->text, text, -1);
  pango_layout_get_pixel_size(pen->text, &width, NULL);
  return width;
}

void kd_pen_stamp(const KdPen *pen, const char *text, double x, double y, double align) {
  cairo_move_to(pen->cr, round(x - align * kd_pen_measure(pen, text)),
                round(y - pen->line_height / 2.0));
  pango_cairo_show_layout(pen->cr, pen->text);
  cairo_new_path(pen->cr);
}

void kd_pen_write(const KdPen *pen, const char *text, double x, double y, double align) {
  kd_style_use_ink(pen->style, pen->cr, TEXT_OPACITY);
  kd_pen_stamp(pen, text, x, y, align);
}

void kd_pen_fill(const KdPen *pen, double opacity, double x, double y, double width,
                 double height) {
  kd_style_use_ink(pen->style, pen->cr, opacity);
  cairo_rectangle(pen->cr, round(x), round(y), width, height);
  cairo_fill(pen->cr);
}
