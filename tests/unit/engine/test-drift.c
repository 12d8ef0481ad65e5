#include "script.h"

enum { BEST = 30, SLOWNESS = 4 };

/* The device is slow from when one configuration is timed until another is. */
static guint slow_from, slow_until;

static void slow_the_stretch(Script *s, const KdTrial *trial, KdReport *report) {
  if (s->n_timed[slow_from] && !s->n_timed[slow_until] && !s->is_in_finals)
    scale_times(report, SLOWNESS);
}

static void expect_best_despite(Script *s, guint from, guint until) {
  s->times_ms[BEST] = 9;
  s->act = slow_the_stretch;
  slow_from = from;
  slow_until = until;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, BEST);
  g_assert_cmpfloat(kd_winner_find(s->run, s->table).time_ms.median, ==, 9);
  g_assert_cmpfloat(kd_table_get_time(s->table, find_row(s, BEST)).median, ==, 9 * SLOWNESS);
}

TEST(the_best_wins_though_it_was_timed_in_a_slow_stretch) {
  expect_best_despite(s, 25, 35);
}

TEST(the_search_may_begin_slow) {
  s->times_ms[50] = 10;
  expect_best_despite(s, 0, 50);
}

TEST(the_search_may_end_slow) {
  s->options.budget.configurations = BEST + 1;
  s->build_s = 0.1;
  expect_best_despite(s, BEST, 63);
}

TEST(a_slow_baseline_makes_way_for_a_quicker_control) {
  s->times_ms[0] = 900;
  s->build_s = 0.3;
  expect_best_despite(s, 25, 35);
}

TEST(a_later_run_keeps_that_winner) {
  s->options.budget.configurations = 40;
  expect_best_despite(s, 25, 35);
  s->act = NULL;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, BEST);
  g_assert_cmpfloat(kd_table_get_time(s->table, find_row(s, BEST)).median, ==, 9);
  s->options.budget.configurations = 0;
  tune(s);
  g_assert_cmpuint(s->n_visits, >, 0);
  g_assert_cmpuint(get_winner(s), ==, BEST);
}

TEST(controls_take_little_time) {
  s->build_s = 0.01;
  tune(s);
  g_assert_cmpfloat(s->control_s, >, 0);
  g_assert_cmpfloat(s->control_s, <, 0.03 * s->spent_s);
}

TEST(none_is_timed_while_all_are_close) {
  for (guint x = 0; x < N_VALUES; x++)
    s->times_ms[x] = 10 + 0.01 * x;
  tune(s);
  g_assert_cmpfloat(s->control_s, ==, 0);
}

static void crash_control_0(Script *s, const KdTrial *trial, KdReport *report) {
  if (trial->is_control && trial->choices[0] == 0)
    fail_with(report, KD_STATUS_RUNTIME, KD_CAUSE_CRASH);
}

TEST(a_control_that_crashes_has_failed) {
  s->act = crash_control_0;
  tune(s);
  g_assert_cmpint(get_cause(s, 0), ==, KD_CAUSE_CRASH);
  g_assert_cmpuint(get_winner(s), ==, 1);
}

static void crowd(Script *s, const KdTrial *trial, KdReport *report) {
  report->crowded_ms = trial->request.watches_crowding ? report->elapsed_ms / 2 : 0;
}

TEST(a_processor_that_is_busy_throughout_is_noticed) {
  s->base.opened->device->is_cpu = TRUE;
  for (guint x = 0; x < N_VALUES; x++)
    s->times_ms[x] *= 10;
  s->act = crowd;
  tune(s);
  assert_contains(s->notices->str, "Other programs had the processor for 50% of the finals");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(the_best_wins_though_it_was_timed_in_a_slow_stretch);
  ADD_TEST(the_search_may_begin_slow);
  ADD_TEST(the_search_may_end_slow);
  ADD_TEST(a_slow_baseline_makes_way_for_a_quicker_control);
  ADD_TEST(a_later_run_keeps_that_winner);
  ADD_TEST(controls_take_little_time);
  ADD_TEST(none_is_timed_while_all_are_close);
  ADD_TEST(a_control_that_crashes_has_failed);
  ADD_TEST(a_processor_that_is_busy_throughout_is_noticed);
  return g_test_run();
}
