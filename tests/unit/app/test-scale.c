#include <math.h>

#include "app/charts/scale.h"

static void test_maps_linearly_onto_falling_pixels(void) {
  KdScale scale = {FALSE, 10, 20, 100, 0};
  g_assert_cmpfloat(kd_scale_to_pixel(&scale, 10), ==, 100);
  g_assert_cmpfloat(kd_scale_to_pixel(&scale, 17.5), ==, 25);
}

static void test_gives_each_decade_equal_room(void) {
  KdScale scale = {TRUE, 0.1, 100, 0, 300};
  g_assert_cmpfloat_with_epsilon(kd_scale_to_pixel(&scale, 1), 100, 1e-9);
  g_assert_cmpfloat_with_epsilon(kd_scale_to_pixel(&scale, 10), 200, 1e-9);
  g_assert_false(isfinite(kd_scale_to_pixel(&scale, 0)));
}

static void test_fits_only_what_it_can_show(void) {
  const double values[] = {NAN, 3, -1, INFINITY, 0, 8};
  KdScale linear = kd_scale_empty(FALSE), logarithmic = kd_scale_empty(TRUE);
  kd_scale_include(&linear, values, G_N_ELEMENTS(values));
  kd_scale_include(&logarithmic, values, G_N_ELEMENTS(values));
  g_assert_true(linear.low == -1 && linear.high == 8);
  g_assert_true(logarithmic.low == 3 && logarithmic.high == 8);
}

static void test_padding_always_leaves_a_width(void) {
  KdScale scales[] = {kd_scale_empty(FALSE), kd_scale_empty(TRUE), {FALSE, 0, 0},
                      {FALSE, -5, -5},       {TRUE, 1, 1},         {TRUE, 1e-6, 1e3}};
  for (guint i = 0; i < G_N_ELEMENTS(scales); i++) {
    KdScale padded = scales[i];
    kd_scale_pad(&padded, 0.1);
    g_assert_true(padded.low < padded.high && isfinite(padded.high - padded.low));
    g_assert_true(padded.low < scales[i].low && padded.high > scales[i].high);
    g_assert_true(!padded.logarithmic || padded.low > 0);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/scale/maps-linearly-onto-falling-pixels",
                  test_maps_linearly_onto_falling_pixels);
  g_test_add_func("/scale/gives-each-decade-equal-room", test_gives_each_decade_equal_room);
  g_test_add_func("/scale/fits-only-what-it-can-show", test_fits_only_what_it_can_show);
  g_test_add_func("/scale/padding-always-leaves-a-width", test_padding_always_leaves_a_width);
  return g_test_run();
}
