#include "app/charts/picture.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "base/error.h"

/* Pixels of a PNG for each on the screen, so that it stays sharp on a slide. */
#define PNG_DENSITY 2

static void collect(GtkWidget *widget, GPtrArray *views) {
  if (!gtk_widget_get_mapped(widget))
    return;
  if (KD_IS_CHART_VIEW(widget) && kd_chart_view_has_chart(KD_CHART_VIEW(widget)))
    g_ptr_array_add(views, widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    collect(child, views);
}

gboolean kd_picture_has_charts(GtkWidget *widget) {
  g_autoptr(GPtrArray) views = g_ptr_array_new();
  collect(widget, views);
  return views->len > 0;
}

static graphene_rect_t get_bounds(GtkWidget *view, GtkWidget *within) {
  graphene_rect_t bounds;
  return gtk_widget_compute_bounds(view, within, &bounds) ? bounds : *graphene_rect_zero();
}

static void paint(GtkWidget *widget, GPtrArray *views, graphene_point_t origin,
                  cairo_surface_t *surface) {
  cairo_t *cr = cairo_create(surface);
  cairo_set_source_rgb(cr, 1, 1, 1);
  cairo_paint(cr);
  for (guint i = 0; i < views->len; i++) {
    graphene_rect_t bounds = get_bounds(views->pdata[i], widget);
    cairo_save(cr);
    cairo_translate(cr, bounds.origin.x - origin.x, bounds.origin.y - origin.y);
    kd_chart_view_print(views->pdata[i], cr);
    cairo_restore(cr);
  }
  cairo_destroy(cr);
}

static cairo_status_t keep_bytes(void *bytes, const unsigned char *data, unsigned length) {
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

gboolean kd_picture_save(GtkWidget *widget, const char *path, GError **error) {
  g_autoptr(GPtrArray) views = g_ptr_array_new();
  collect(widget, views);
  if (views->len == 0)
    return kd_fail(error, KD_ERROR_INPUT, "%s", _("This view shows no chart."));
  graphene_rect_t all = get_bounds(views->pdata[0], widget);
  for (guint i = 1; i < views->len; i++) {
    graphene_rect_t bounds = get_bounds(views->pdata[i], widget);
    graphene_rect_union(&all, &bounds, &all);
  }
  int width = (int)all.size.width, height = (int)all.size.height;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  g_autofree char *lower = g_ascii_strdown(path, -1);
  gboolean is_svg = g_str_has_suffix(lower, ".svg");
  cairo_surface_t *surface =
      is_svg ? cairo_svg_surface_create_for_stream(keep_bytes, bytes, width, height)
             : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * PNG_DENSITY,
                                          height * PNG_DENSITY);
  if (!is_svg)
    cairo_surface_set_device_scale(surface, PNG_DENSITY, PNG_DENSITY);
  paint(widget, views, all.origin, surface);
  if (!is_svg)
    cairo_surface_write_to_png_stream(surface, keep_bytes, bytes);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  return g_file_set_contents(path, (const char *)bytes->data, bytes->len, error);
}
