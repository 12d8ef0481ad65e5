#include "stats/sampler.h"

static const KdSampling RULE = {
    .min_samples = 3, .max_samples = 30, .precision = 0.01, .max_ms = 1000, .loser_ms = 20};

/* Feeds `even` and `odd` in turn, each costing its own time. */
static guint count_samples(const KdSampling *rule, double even, double odd) {
  g_auto(KdSampler) sampler;
  kd_sampler_init(&sampler, rule);
  while (!kd_sampler_is_done(&sampler)) {
    double sample = sampler.samples_ms->len % 2 ? odd : even;
    kd_sampler_add(&sampler, sample, sample);
  }
  return sampler.samples_ms->len;
}

static void steady_times_stop_soon_and_noisy_ones_at_the_cap(void) {
  g_assert_cmpuint(count_samples(&RULE, 1, 1.001), ==, 6);
  g_assert_cmpuint(count_samples(&RULE, 1, 2), ==, 30);
}

static void losers_are_dropped_but_one_slow_sample_is_forgiven(void) {
  g_assert_cmpuint(count_samples(&RULE, 25, 25), ==, 2);
  g_assert_cmpuint(count_samples(&RULE, 10000, 10000), ==, 1);
  g_assert_cmpuint(count_samples(&RULE, 25, 10), ==, 30);
}

static void those_too_slow_for_the_finals_get_a_third_of_the_time(void) {
  KdSampling rule = RULE;
  rule.max_ms = 300;
  g_assert_cmpuint(count_samples(&rule, 14, 18), ==, 7);
  g_assert_cmpuint(count_samples(&rule, 13, 19), ==, 19);
}

static void slow_kernels_get_the_fewest_samples(void) {
  KdSampling rule = RULE;
  rule.loser_ms = 0;
  g_assert_cmpuint(count_samples(&rule, 5000, 6000), ==, 3);
}

static void a_fixed_count_is_kept(void) {
  g_assert_cmpuint(count_samples(&(KdSampling){.min_samples = 7, .max_samples = 7}, 1, 1), ==, 7);
  g_assert_cmpuint(count_samples(&(KdSampling){0}, 1, 1), ==, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sampler/steady-and-noisy", steady_times_stop_soon_and_noisy_ones_at_the_cap);
  g_test_add_func("/sampler/losers", losers_are_dropped_but_one_slow_sample_is_forgiven);
  g_test_add_func("/sampler/outsiders", those_too_slow_for_the_finals_get_a_third_of_the_time);
  g_test_add_func("/sampler/slow-kernels", slow_kernels_get_the_fewest_samples);
  g_test_add_func("/sampler/fixed-count", a_fixed_count_is_kept);
  return g_test_run();
}
