#include <math.h>

#include "app/charts/chart.h"

enum { WIDTH = 400, HEIGHT = 240 };

static KdChart *new_chart(guint count, const double *times) {
  KdChart *chart = kd_chart_new();
  kd_chart_set_axes(chart, &(KdAxis){"Row", KD_UNIT_COUNT, {FALSE, 0, count + 1}},
                    &(KdAxis){"Time", KD_UNIT_MILLISECONDS, {TRUE, 0.5, 20}});
  kd_chart_add_layer(chart, &(KdLayer){KD_LAYER_POINTS, "Times", .count = count, .y = times});
  return chart;
}

/* Returns the pixel on which `row` was drawn. */
static guint32 draw(KdChart *chart, guint row, double *x, double *y) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(surface);
  kd_chart_draw(chart, &(KdChartStyle){.ink = {0, 0, 0, 1}}, cr, WIDTH, HEIGHT);
  g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy(cr);
  g_assert_true(kd_chart_locate(chart, row, x, y));
  cairo_surface_flush(surface);
  guint32 pixel = ((guint32 *)cairo_image_surface_get_data(surface))[(int)*y * WIDTH + (int)*x];
  cairo_surface_destroy(surface);
  return pixel;
}

static void assert_drawn_blue_and_picked(KdChart *chart, guint row) {
  double x, y;
  guint32 pixel = draw(chart, row, &x, &y);
  g_assert_cmpuint(pixel & 0xff, >, ((pixel >> 16) & 0xff) + 50);
  guint picked;
  g_assert_true(kd_chart_pick(chart, x + 3, y - 2, &picked));
  g_assert_cmpuint(picked, ==, row);
}

static void test_a_point_is_picked_where_it_is_drawn(void) {
  g_autoptr(KdChart) chart = new_chart(3, (const double[]){1, 7, 3});
  for (guint row = 0; row < 3; row++)
    assert_drawn_blue_and_picked(chart, row);
}

static void test_a_lone_point_shows_among_very_many(void) {
  enum { COUNT = 100000, LONE = 61234 };
  g_autofree double *times = g_new(double, COUNT);
  for (guint i = 0; i < COUNT; i++)
    times[i] = i == LONE ? 0.7 : 10 + i % 7;
  g_autoptr(KdChart) chart = new_chart(COUNT, times);
  assert_drawn_blue_and_picked(chart, LONE);
}

static void test_a_row_without_a_value_is_found_in_its_lane(void) {
  g_autoptr(KdChart) chart = new_chart(3, (const double[]){20, NAN, NAN});
  kd_chart_add_layer(chart, &(KdLayer){KD_LAYER_LANE, .count = 1, .rows = (const guint[]){1}});
  assert_drawn_blue_and_picked(chart, 1);
  double x, lane, top;
  g_assert_true(kd_chart_locate(chart, 1, &x, &lane) && kd_chart_locate(chart, 0, &x, &top));
  g_assert_cmpfloat(lane, <, top);
  g_assert_false(kd_chart_locate(chart, 2, &x, &top));
}

static void test_nothing_is_picked_before_drawing(void) {
  g_autoptr(KdChart) chart = new_chart(1, (const double[]){1});
  guint row;
  g_assert_false(kd_chart_pick(chart, 0, 0, &row));
}

static void test_a_step_to_far_outside_still_crosses_the_plot(void) {
  g_autoptr(KdChart) chart = new_chart(1, (const double[]){3});
  double x, y;
  guint32 plain = draw(chart, 0, &x, &y);
  for (int power = 4; power < 10; power++) {
    g_autoptr(KdChart) crossed = new_chart(1, (const double[]){3});
    const double ends[] = {0, pow(10, power)};
    kd_chart_add_layer(crossed, &(KdLayer){KD_LAYER_STEPS, NULL, KD_HUE_VERMILION, .count = 2,
                                           .x = ends, .y = (const double[]){3, 3}});
    g_assert_cmphex(draw(crossed, 0, &x, &y), !=, plain);
  }
}

/* Fontconfig keeps its caches until the process ends. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
  return "leak:libfontconfig\n";
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/chart/a-point-is-picked-where-it-is-drawn",
                  test_a_point_is_picked_where_it_is_drawn);
  g_test_add_func("/chart/a-lone-point-shows-among-very-many",
                  test_a_lone_point_shows_among_very_many);
  g_test_add_func("/chart/a-row-without-a-value-is-found-in-its-lane",
                  test_a_row_without_a_value_is_found_in_its_lane);
  g_test_add_func("/chart/nothing-is-picked-before-drawing", test_nothing_is_picked_before_drawing);
  g_test_add_func("/chart/a-step-to-far-outside-still-crosses-the-plot",
                  test_a_step_to_far_outside_still_crosses_the_plot);
  return g_test_run();
}
