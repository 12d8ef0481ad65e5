#include <math.h>

#include "stats/summary.h"

static void no_samples_give_no_numbers(void) {
  g_assert_true(isnan(kd_summarise(NULL, 0).median));
}

static void few_samples_give_their_range(void) {
  KdSummary summary = kd_summarise((double[]){4, 1, 9, 2}, 4);
  g_assert_cmpfloat(summary.median, ==, 3);
  g_assert_cmpfloat(summary.low, ==, 1);
  g_assert_cmpfloat(summary.high, ==, 9);
  g_assert_cmpfloat(kd_summarise((double[]){7}, 1).low, ==, 7);
}

static void ranks_match_the_binomial_tables(void) {
  static const guint counts_and_ranks[][2] = {{6, 1}, {9, 2}, {20, 6}, {100, 40}, {2000, 956}};
  double samples[2000];
  for (guint i = 0; i < G_N_ELEMENTS(samples); i++)
    samples[i] = i + 1;
  for (guint i = 0; i < G_N_ELEMENTS(counts_and_ranks); i++) {
    guint count = counts_and_ranks[i][0];
    KdSummary summary = kd_summarise(samples, count);
    g_assert_cmpfloat(summary.low, ==, counts_and_ranks[i][1]);
    g_assert_cmpfloat(summary.high, ==, count + 1 - counts_and_ranks[i][1]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/summary/no-samples-give-no-numbers", no_samples_give_no_numbers);
  g_test_add_func("/summary/few-samples-give-their-range", few_samples_give_their_range);
  g_test_add_func("/summary/ranks-match-the-binomial-tables", ranks_match_the_binomial_tables);
  return g_test_run();
}
