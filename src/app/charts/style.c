#include "app/charts/style.h"

#include <math.h>

#define MARKER_RADIUS 3.5
#define STAR_RADIUS 9.0

GdkRGBA kd_style_get_colour(const KdChartStyle *style, KdHue hue) {
  /* For a light background, then a dark one. */
  static const char *const colours[][2] = {
      [KD_HUE_BLUE] = {"#0072b2", "#56b4e9"},   [KD_HUE_GREEN] = {"#009e73", "#2fcb9f"},
      [KD_HUE_ORANGE] = {"#d48f00", "#f5b82e"}, [KD_HUE_VERMILION] = {"#d55e00", "#f47f3c"},
      [KD_HUE_PURPLE] = {"#bb5f93", "#e09cc2"}, [KD_HUE_GREY] = {"#77767b", "#b0afac"},
  };
  GdkRGBA colour;
  gdk_rgba_parse(&colour, colours[hue][style->dark ? 1 : 0]);
  return colour;
}

GdkRGBA kd_style_get_shade(const KdChartStyle *style, double shade) {
  /* Viridis, without the end that the background would swallow. */
  static const guint8 stops[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                    {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                    {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
  const int last = G_N_ELEMENTS(stops) - 1;
  double first = style->dark ? 2.4 : 0, end = style->dark ? last : last - 0.5;
  double place = first + (shade > 0 ? MIN(shade, 1) : 0) * (end - first);
  int stop = MIN((int)place, last - 1);
  float parts[3];
  for (int i = 0; i < 3; i++)
    parts[i] =
        (float)(stops[stop][i] + (place - stop) * (stops[stop + 1][i] - stops[stop][i])) / 255;
  return (GdkRGBA){parts[0], parts[1], parts[2], 1};
}

void kd_style_use_ink(const KdChartStyle *style, cairo_t *cr, double opacity) {
  const GdkRGBA *ink = &style->ink;
  cairo_set_source_rgba(cr, ink->red, ink->green, ink->blue, ink->alpha * opacity);
}

/* Corners alternate between the two radii, starting at the top. */
static void trace_polygon(cairo_t *cr, double x, double y, int corners, double even, double odd) {
  for (int i = 0; i < corners; i++) {
    double angle = 2 * G_PI * i / corners, radius = i % 2 ? odd : even;
    cairo_line_to(cr, x + radius * sin(angle), y - radius * cos(angle));
  }
}

void kd_shape_draw(KdShape shape, cairo_t *cr, double x, double y) {
  const double r = MARKER_RADIUS;
  cairo_new_path(cr);
  switch (shape) {
  case KD_SHAPE_DOT:
    cairo_arc(cr, x, y, r, 0, 2 * G_PI);
    break;
  case KD_SHAPE_RING:
    cairo_arc(cr, x, y, r - 0.5, 0, 2 * G_PI);
    cairo_set_line_width(cr, 1.25);
    cairo_stroke(cr);
    return;
  case KD_SHAPE_CROSS:
    cairo_move_to(cr, x - r, y - r);
    cairo_line_to(cr, x + r, y + r);
    cairo_move_to(cr, x + r, y - r);
    cairo_line_to(cr, x - r, y + r);
    cairo_set_line_width(cr, 1.75);
    cairo_stroke(cr);
    return;
  case KD_SHAPE_TRIANGLE:
    trace_polygon(cr, x, y + 1, 3, r + 1.5, r + 1.5);
    break;
  case KD_SHAPE_SQUARE:
    cairo_rectangle(cr, x - r, y - r, 2 * r, 2 * r);
    break;
  case KD_SHAPE_DIAMOND:
    trace_polygon(cr, x, y, 4, r + 1, r + 1);
    break;
  case KD_SHAPE_DASH:
    cairo_rectangle(cr, x - r - 1, y - 1, 2 * r + 2, 2);
    break;
  case KD_SHAPE_STAR:
    trace_polygon(cr, x, y, 10, STAR_RADIUS, STAR_RADIUS / 2.2);
    break;
  }
  cairo_fill(cr);
}
