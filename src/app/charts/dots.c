#include "app/charts/dots.h"

#include <math.h>

#define DOT_RADIUS 2.0
/* The ink of one dot: alone it is half opaque, and a few on one spot are solid. */
#define DOT_INK 0.7

struct KdDots {
  cairo_rectangle_t area;
  double density;
  int width, height;
  guint32 *counts;
};

KdDots *kd_dots_new(const cairo_rectangle_t *area, double density) {
  KdDots *dots = g_new(KdDots, 1);
  *dots = (KdDots){*area, density, MAX(1, (int)ceil(area->width * density)),
                   MAX(1, (int)ceil(area->height * density))};
  dots->counts = g_new0(guint32, (gsize)dots->width * dots->height);
  return dots;
}

void kd_dots_free(KdDots *dots) {
  g_free(dots->counts);
  g_free(dots);
}

void kd_dots_add(KdDots *dots, double x, double y) {
  x = (x - dots->area.x) * dots->density;
  y = (y - dots->area.y) * dots->density;
  if (x >= 0 && x < dots->width && y >= 0 && y < dots->height)
    dots->counts[(int)y * dots->width + (int)x]++;
}

/* Returns the ink on each pixel once every counted point has been spread into a disc. */
static float *spread(const KdDots *dots) {
  double radius = DOT_RADIUS * dots->density;
  int reach = (int)ceil(radius), width = dots->width;
  float *ink = g_new0(float, (gsize)width * dots->height);
  for (int dy = -reach; dy <= reach; dy++) {
    for (int dx = -reach; dx <= reach; dx++) {
      float cover = (float)(DOT_INK * MIN(radius + 0.5 - hypot(dx, dy), 1));
      if (cover <= 0)
        continue;
      for (int y = MAX(0, dy); y < dots->height + MIN(0, dy); y++)
        for (int x = MAX(0, dx); x < width + MIN(0, dx); x++)
          ink[y * width + x] += cover * (float)dots->counts[(y - dy) * width + x - dx];
    }
  }
  return ink;
}

void kd_dots_paint(const KdDots *dots, cairo_t *cr, const GdkRGBA *colour) {
  g_autofree float *ink = spread(dots);
  cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, dots->width, dots->height);
  guchar *pixels = cairo_image_surface_get_data(mask);
  int stride = cairo_image_surface_get_stride(mask);
  for (int y = 0; pixels && y < dots->height; y++)
    for (int x = 0; x < dots->width; x++)
      pixels[y * stride + x] = (guchar)(255 * (1 - expf(-ink[y * dots->width + x])));
  cairo_surface_mark_dirty(mask);
  cairo_surface_set_device_scale(mask, dots->density, dots->density);
  gdk_cairo_set_source_rgba(cr, colour);
  cairo_mask_surface(cr, mask, dots->area.x, dots->area.y);
  cairo_surface_destroy(mask);
}
