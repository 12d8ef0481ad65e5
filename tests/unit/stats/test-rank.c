#include "stats/rank.h"

static const double LOW[] = {1, 2, 3, 4, 5}, HIGH[] = {6, 7, 8, 9, 10};

static void test_separate_sets_differ(void) {
  KdRankTest test = kd_rank_test(LOW, 5, HIGH, 5);
  g_assert_cmpint(test.verdict, ==, KD_RANK_LOWER);
  g_assert_cmpfloat_with_epsilon(test.p, 2.0 / 252, 1e-12);
  g_assert_cmpint(kd_rank_test(HIGH, 5, LOW, 5).verdict, ==, KD_RANK_HIGHER);
}

static void test_few_samples_prove_nothing(void) {
  g_assert_cmpint(kd_rank_test(LOW, 4, HIGH, 4).verdict, ==, KD_RANK_TOO_FEW);
  g_assert_cmpint(kd_rank_test(NULL, 0, HIGH, 5).verdict, ==, KD_RANK_TOO_FEW);
}

static void test_equal_samples_do_not_differ(void) {
  static const double same[50] = {0};
  for (guint count = 10; count <= 50; count += 40) {
    KdRankTest test = kd_rank_test(same, count, same, count);
    g_assert_cmpint(test.verdict, ==, KD_RANK_UNCLEAR);
    g_assert_cmpfloat(test.p, ==, 1);
  }
}

static void test_noise_is_seldom_a_difference(void) {
  enum { TRIALS = 1000, COUNT = 30 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint alarms = 0, found = 0;
  for (guint trial = 0; trial < TRIALS; trial++) {
    double a[COUNT], b[COUNT], shifted[COUNT];
    for (guint i = 0; i < COUNT; i++) {
      a[i] = g_rand_int_range(random, 0, 10);
      b[i] = g_rand_int_range(random, 0, 10);
      shifted[i] = b[i] + 5;
    }
    alarms += kd_rank_test(a, COUNT, b, COUNT).verdict != KD_RANK_UNCLEAR;
    found += kd_rank_test(a, COUNT, shifted, COUNT).verdict == KD_RANK_LOWER;
  }
  g_assert_cmpuint(alarms, <=, 2 * KD_RANK_RISK * TRIALS);
  g_assert_cmpuint(found, >=, 0.98 * TRIALS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/rank/separate-sets-differ", test_separate_sets_differ);
  g_test_add_func("/rank/few-samples-prove-nothing", test_few_samples_prove_nothing);
  g_test_add_func("/rank/equal-samples-do-not-differ", test_equal_samples_do_not_differ);
  g_test_add_func("/rank/noise-is-seldom-a-difference", test_noise_is_seldom_a_difference);
  return g_test_run();
}
