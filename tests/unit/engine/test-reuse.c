#include "script.h"

TEST(a_repeated_run_only_tries_its_baseline_its_winner_and_a_sample) {
  s->times_ms[5] = 1;
  tune(s);
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  g_assert_cmpuint(s->n_builds, ==, 2 + (N_VALUES - 1) / 8);
  g_assert_cmpuint(s->n_visits, ==, 1);
  g_assert_cmpuint(s->run->finalists->len, ==, 2);
  g_assert_cmpuint(get_winner(s), ==, 5);
}

TEST(a_fresh_run_reuses_nothing) {
  tune(s);
  s->options.fresh = TRUE;
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, 0);
}

TEST(a_larger_budget_costs_only_what_is_new) {
  s->options.strategy = "auto";
  s->options.budget.configurations = 10;
  tune(s);
  s->options.budget.configurations = 25;
  tune(s);
  g_assert_cmpuint(count_rows(s), ==, 25);
  g_assert_cmpuint(count_reused(s), ==, 10);
  g_assert_cmpuint(s->n_visits, >, 0);
}

static void spoil_5(Script *s, const KdTrial *trial, KdReport *report) {
  if (trial->choices[0] == 5)
    fail_with(report, KD_STATUS_CORRECTNESS, KD_CAUSE_OUTPUT);
}

TEST(a_stored_winner_that_now_fails_loses_its_title) {
  s->times_ms[5] = 1;
  tune(s);
  s->act = spoil_5;
  tune(s);
  g_assert_cmpint(get_cause(s, 5), ==, KD_CAUSE_OUTPUT);
  g_assert_cmpuint(get_winner(s), ==, 0);
}

static void fail_in_three_ways(Script *s, const KdTrial *trial, KdReport *report) {
  spoil_5(s, trial, report);
  if (trial->choices[0] == 6)
    fail_with(report, KD_STATUS_RUNTIME, KD_CAUSE_MEMORY);
  if (trial->choices[0] == 7)
    fail_with(report, KD_STATUS_TIMEOUT, KD_CAUSE_STALL);
}

TEST(only_failures_of_the_moment_are_tried_again) {
  s->act = fail_in_three_ways;
  tune(s);
  s->act = NULL;
  tune(s);
  g_assert_cmpint(get_cause(s, 5), ==, KD_CAUSE_OUTPUT);
  g_assert_cmpint(get_cause(s, 6), ==, KD_CAUSE_NONE);
  g_assert_cmpint(get_cause(s, 7), ==, KD_CAUSE_NONE);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES - 2);
}

TEST(a_second_stall_is_a_hang_until_the_limit_grows) {
  s->act = fail_in_three_ways;
  s->options.timeout_s = 5;
  tune(s);
  g_assert_cmpint(get_cause(s, 7), ==, KD_CAUSE_STALL);
  tune(s);
  g_assert_cmpint(get_cause(s, 7), ==, KD_CAUSE_HANG);
  tune(s);
  g_assert_cmpuint(s->n_timed[7], ==, 0);
  s->options.timeout_s = 6;
  tune(s);
  g_assert_cmpuint(s->n_timed[7], ==, 1);
}

TEST(results_hold_for_one_state_of_a_header) {
  tune(s);
  s->header = "second";
  tune(s);
  assert_contains(s->notices->str, "header.h has changed");
  g_assert_cmpuint(count_reused(s), ==, 0);
  s->header = "first";
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
}

static void be_busy(Script *s, const KdTrial *trial, KdReport *report) {
  scale_times(report, 2);
}

TEST(a_busy_and_an_idle_device_share_no_times) {
  tune(s);
  s->act = be_busy;
  tune(s);
  assert_contains(s->notices->str, "The device was busy");
  g_assert_cmpuint(count_reused(s), ==, 0);
  s->act = NULL;
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  g_assert_cmpfloat(kd_table_get_time(s->table, find_row(s, 9)).median, ==, 19);
}

/* It spares the controls, as a load that is over before the next reading does. */
static void be_busy_around_30(Script *s, const KdTrial *trial, KdReport *report) {
  if (!trial->is_control && trial->choices[0] >= 25 && trial->choices[0] < 36)
    scale_times(report, 10);
}

TEST(times_from_a_busy_spell_are_measured_again) {
  s->times_ms[30] = 5;
  s->act = be_busy_around_30;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 0);
  s->act = NULL;
  tune(s);
  assert_contains(s->notices->str, "from a busy spell");
  g_assert_cmpuint(get_winner(s), ==, 30);
  g_assert_cmpuint(count_reused(s), >=, N_VALUES - 25);
}

TEST(a_busy_spell_stays_known_when_its_finder_is_stopped) {
  s->times_ms[30] = 5;
  s->act = be_busy_around_30;
  tune(s);
  s->act = NULL;
  s->stop_after = 10;
  run_stages(s, NULL);
  assert_contains(s->notices->str, "from a busy spell");
  g_assert_cmpuint(find_row(s, 30), ==, KD_NO_ROW);
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 30);
}

static void be_busy_up_to_12(Script *s, const KdTrial *trial, KdReport *report) {
  if (!trial->is_control && trial->choices[0] > 0 && trial->choices[0] <= 12)
    scale_times(report, 10);
}

TEST(the_losers_of_a_busy_spell_cost_nothing_more_until_they_could_win) {
  s->times_ms[63] = 2;
  s->act = be_busy_up_to_12;
  tune(s);
  s->act = NULL;
  tune(s);
  assert_contains(s->notices->str, "from a busy spell");
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  kd_project_set(s->project, "Objective.Name", cJSON_CreateString("max:time"));
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES - 12);
  g_assert_cmpuint(get_winner(s), >, N_VALUES / 2);
}

static void be_busy_for_a_moment(Script *s, const KdTrial *trial, KdReport *report) {
  if (s->n_timed[30] > 0 && s->n_timed[32] == 0)
    scale_times(report, 10);
}

TEST(a_stopped_run_tells_the_next_of_its_slow_rows) {
  s->times_ms[30] = 9;
  s->build_s = 100;
  s->act = be_busy_for_a_moment;
  s->stop_after = 37;
  run_stages(s, NULL);
  s->act = NULL;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 30);
  g_assert_cmpuint(count_reused(s), >=, 30);
  g_assert_true(kd_table_is_reused(s->table, find_row(s, 31)));
}

TEST(a_stored_winner_that_has_slowed_races_again) {
  s->times_ms[5] = 1;
  tune(s);
  s->times_ms[5] = 50;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 0);
}

static void share_device(Script *s, const KdTrial *trial, KdReport *report) {
  if (trial->choices[0] < 50 || s->is_in_finals)
    return;
  scale_times(report, 20);
  kd_figures_set(report->figures, KD_FIGURE_SHARED_DEVICE, 1);
}

TEST(times_from_a_shared_device_are_reused_only_on_one) {
  s->times_ms[50] = 2;
  s->act = share_device;
  s->base.shares_device = TRUE;
  tune(s);
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  g_assert_cmpuint(get_winner(s), ==, 0);
  s->act = NULL;
  s->base.shares_device = FALSE;
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, 50);
  g_assert_cmpuint(get_winner(s), ==, 50);
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
}

TEST(another_device_driver_or_compiler_reuses_nothing) {
  KdOpened *opened = s->base.opened;
  char **const facts[] = {&opened->device->name, &opened->device->driver, &opened->toolchain};
  s->options.budget.configurations = 4;
  tune(s);
  for (guint i = 0; i < G_N_ELEMENTS(facts); i++) {
    g_free(*facts[i]);
    *facts[i] = g_strdup("another");
    tune(s);
    g_assert_cmpuint(count_reused(s), ==, 0);
  }
}

static void give_1_other_outputs(Script *s, const KdTrial *trial, KdReport *report) {
  report->digest = g_strdup(trial->choices[0] == 1 ? "other" : "usual");
}

TEST(verdicts_hold_only_under_a_baseline_with_the_same_outputs) {
  s->act = give_1_other_outputs;
  tune(s);
  set_default(s, 2);
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  set_default(s, 1);
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, 0);
}

TEST(another_objective_holds_the_finals_again) {
  tune(s);
  kd_project_set(s->project, "Objective.Name", cJSON_CreateString("max:time"));
  tune(s);
  g_assert_cmpuint(count_reused(s), ==, N_VALUES);
  g_assert_cmpuint(get_winner(s), >, N_VALUES / 2);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(a_repeated_run_only_tries_its_baseline_its_winner_and_a_sample);
  ADD_TEST(a_fresh_run_reuses_nothing);
  ADD_TEST(a_larger_budget_costs_only_what_is_new);
  ADD_TEST(a_stored_winner_that_now_fails_loses_its_title);
  ADD_TEST(only_failures_of_the_moment_are_tried_again);
  ADD_TEST(a_second_stall_is_a_hang_until_the_limit_grows);
  ADD_TEST(results_hold_for_one_state_of_a_header);
  ADD_TEST(a_busy_and_an_idle_device_share_no_times);
  ADD_TEST(times_from_a_busy_spell_are_measured_again);
  ADD_TEST(a_busy_spell_stays_known_when_its_finder_is_stopped);
  ADD_TEST(the_losers_of_a_busy_spell_cost_nothing_more_until_they_could_win);
  ADD_TEST(a_stopped_run_tells_the_next_of_its_slow_rows);
  ADD_TEST(a_stored_winner_that_has_slowed_races_again);
  ADD_TEST(times_from_a_shared_device_are_reused_only_on_one);
  ADD_TEST(another_device_driver_or_compiler_reuses_nothing);
  ADD_TEST(verdicts_hold_only_under_a_baseline_with_the_same_outputs);
  ADD_TEST(another_objective_holds_the_finals_again);
  return g_test_run();
}
