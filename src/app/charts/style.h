#pragma once

#include <gtk/gtk.h>

/* The hues of Okabe and Ito, which people with any common colour blindness can tell apart. */
typedef enum {
  KD_HUE_BLUE,
  KD_HUE_GREEN,
  KD_HUE_ORANGE,
  KD_HUE_VERMILION,
  KD_HUE_PURPLE,
  KD_HUE_GREY,
} KdHue;

typedef enum {
  KD_SHAPE_DOT,
  KD_SHAPE_CROSS,
  KD_SHAPE_TRIANGLE,
  KD_SHAPE_SQUARE,
  KD_SHAPE_DIAMOND,
  KD_SHAPE_DASH,
  KD_SHAPE_STAR,
  KD_SHAPE_RING,
} KdShape;

/* What a chart takes from its surroundings. */
typedef struct {
  gboolean dark;
  GdkRGBA ink; /* of text */
  const PangoFontDescription *font;
} KdChartStyle;

GdkRGBA kd_style_get_colour(const KdChartStyle *style, KdHue hue);
/* From purple at 0 to yellow at 1, ever lighter, so that it reads without colour vision too. */
GdkRGBA kd_style_get_shade(const KdChartStyle *style, double shade);
/* Makes the ink, thinned to `opacity`, the source of `cr`. */
void kd_style_use_ink(const KdChartStyle *style, cairo_t *cr, double opacity);
/* Paints a marker with the current source. */
void kd_shape_draw(KdShape shape, cairo_t *cr, double x, double y);
