#include <math.h>

#include "app/charts/picker.h"

static void test_leaves_out_points_off_the_area(void) {
  g_autoptr(KdPicker) picker = kd_picker_new(10, 10);
  kd_picker_add(picker, -0.5, 3, 1);
  kd_picker_add(picker, 3, 10, 2);
  kd_picker_add(picker, NAN, 3, 3);
  guint id;
  g_assert_false(kd_picker_find(picker, 5, 5, 20, &id));
}

static void test_agrees_with_a_search_of_every_point(void) {
  enum { SIDE = 200, COUNT = 150, RADIUS = 9 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(KdPicker) picker = kd_picker_new(SIDE, SIDE);
  int xs[COUNT], ys[COUNT];
  for (guint i = 0; i < COUNT; i++) {
    xs[i] = g_rand_int_range(random, 0, SIDE);
    ys[i] = g_rand_int_range(random, 0, SIDE);
    kd_picker_add(picker, xs[i], ys[i], i);
  }
  for (int trial = 0; trial < 1000; trial++) {
    int x = g_rand_int_range(random, -20, SIDE + 20), y = g_rand_int_range(random, -20, SIDE + 20);
    double least = INFINITY;
    for (guint i = 0; i < COUNT; i++)
      least = fmin(least, hypot(xs[i] - x, ys[i] - y));
    guint id;
    g_assert_cmpint(kd_picker_find(picker, x, y, RADIUS, &id), ==, least <= RADIUS);
    if (least <= RADIUS)
      g_assert_cmpfloat_with_epsilon(hypot(xs[id] - x, ys[id] - y), least, 1e-9);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/picker/leaves-out-points-off-the-area", test_leaves_out_points_off_the_area);
  g_test_add_func("/picker/agrees-with-a-search-of-every-point",
                  test_agrees_with_a_search_of_every_point);
  return g_test_run();
}
