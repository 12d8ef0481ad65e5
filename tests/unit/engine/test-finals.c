#include "script.h"

static const KdFinalist *find_finalist(const Script *s, guint x) {
  for (guint i = 0; i < s->run->finalists->len; i++)
    if (get_x(s, ((KdFinalist *)s->run->finalists->pdata[i])->row) == x)
      return s->run->finalists->pdata[i];
  return NULL;
}

TEST(the_leaders_and_the_baseline_race) {
  set_default(s, 30);
  tune(s);
  g_assert_true(find_finalist(s, 0) == s->run->finalists->pdata[0]);
  g_assert_false(find_finalist(s, 1)->ties);
  g_assert_true(find_finalist(s, 30)->is_baseline);
  g_assert_null(find_finalist(s, 29));
  g_assert_cmpfloat(kd_winner_find(s->run, s->table).speedup, ==, 4);
}

static void expect_5_to_be_dropped(Script *s) {
  set_default(s, 30);
  s->times_ms[5] = 1;
  tune(s);
  g_assert_cmpint(get_cause(s, 5), ==, KD_CAUSE_OUTPUT);
  g_assert_null(find_finalist(s, 5));
  g_assert_cmpuint(get_winner(s), ==, 0);
  g_assert_nonnull(find_finalist(s, 1));
}

static void spoil_5_if(gboolean is_due, const KdTrial *trial, KdReport *report) {
  if (is_due && trial->choices[0] == 5)
    fail_with(report, KD_STATUS_CORRECTNESS, KD_CAUSE_OUTPUT);
}

static void spoil_at_once(Script *s, const KdTrial *trial, KdReport *report) {
  spoil_5_if(s->is_in_finals, trial, report);
}

TEST(a_leader_that_is_right_only_once_is_dropped) {
  s->act = spoil_at_once;
  expect_5_to_be_dropped(s);
}

static void spoil_in_the_race(Script *s, const KdTrial *trial, KdReport *report) {
  spoil_5_if(s->n_visits > 4, trial, report);
}

TEST(a_leader_that_goes_wrong_in_the_race_is_dropped) {
  s->act = spoil_in_the_race;
  expect_5_to_be_dropped(s);
}

static void spoil_rarely(Script *s, const KdTrial *trial, KdReport *report) {
  spoil_5_if(trial->request.checks_for_ms > 0, trial, report);
}

TEST(a_winner_that_is_seldom_wrong_is_dropped) {
  s->act = spoil_rarely;
  expect_5_to_be_dropped(s);
}

TEST(equal_times_tie) {
  s->times_ms[7] = s->times_ms[0];
  s->noise = 0.002;
  tune(s);
  guint winner = get_winner(s);
  g_assert_true(winner == 0 || winner == 7);
  g_assert_true(find_finalist(s, 7 - winner)->ties);
  g_assert_cmpuint(kd_winner_find(s->run, s->table).n_ties, ==, 1);
}

TEST(identical_builds_tie_whatever_their_times) {
  s->digests[0] = s->digests[2] = "same";
  tune(s);
  g_assert_true(find_finalist(s, 2)->ties);
  g_assert_false(find_finalist(s, 1)->ties);
}

TEST(the_real_winner_is_found_under_noise) {
  for (guint x = 0; x < N_VALUES; x++)
    s->times_ms[x] = x == 9 ? 9.4 : 10;
  s->noise = 0.15;
  s->options.fresh = TRUE;
  guint n_misleading_searches = 0;
  for (guint i = 0; i < 5; i++) {
    tune(s);
    g_assert_cmpuint(get_winner(s), ==, 9);
    n_misleading_searches += get_x(s, kd_table_get_fastest(s->table)) != 9;
  }
  g_assert_cmpuint(n_misleading_searches, >, 0);
}

static void set_up_long_launches(Script *s) {
  for (guint x = 0; x < N_VALUES; x++)
    s->times_ms[x] = x == 9 ? 28.5 : 30;
  s->noise = 0.04;
  s->check_ms = 60;
  s->build_s = 0.03;
  s->options.budget.configurations = 20;
}

TEST(near_equal_long_launches_take_about_ten_each) {
  set_up_long_launches(s);
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 9);
  g_assert_cmpuint(s->n_launches, <=, 10 * count_rows(s));
}

static void slow_checked_launches(Script *s, const KdTrial *trial, KdReport *report) {
  g_assert_false(trial->request.times_check);
  report->checked_ms *= 1.1;
}

TEST(checked_launches_that_are_slower_are_no_samples) {
  set_up_long_launches(s);
  s->act = slow_checked_launches;
  tune(s);
  g_assert_cmpuint(get_winner(s), ==, 9);
}

static void flatter_20(Script *s, const KdTrial *trial, KdReport *report) {
  if (trial->choices[0] == 20 && !s->is_in_finals)
    scale_times(report, 0.05);
}

TEST(those_that_a_lucky_leader_kept_out_get_a_rematch) {
  set_default(s, 30);
  s->act = flatter_20;
  tune(s);
  g_assert_cmpuint(get_x(s, kd_table_get_fastest(s->table)), ==, 20);
  g_assert_cmpuint(get_winner(s), ==, 0);
}

static void slow_the_finals(Script *s, const KdTrial *trial, KdReport *report) {
  scale_times(report, s->is_in_finals ? 2 : 1);
}

TEST(finals_far_slower_than_the_search_are_pointed_out) {
  s->act = slow_the_finals;
  tune(s);
  assert_contains(s->notices->str, "The winner took 20");
}

TEST(leaders_that_all_break_the_bound_in_the_finals_leave_no_winner) {
  kd_project_set(s->project, "Objective",
                 cJSON_Parse("{\"Name\": \"time\", \"Bound\": \"time < 15\"}"));
  s->act = slow_the_finals;
  tune(s);
  g_assert_cmpuint(kd_winner_find(s->run, s->table).row, ==, KD_NO_ROW);
}

/* The first device is twice as fast. */
static void change_device(Script *s, const KdTrial *trial, KdReport *report) {
  s->base.n_device_changes += s->n_visits == 10 && report->samples_ms->len > 0;
  scale_times(report, s->is_in_finals && !s->base.n_device_changes ? 0.5 : 1);
}

TEST(times_from_a_lost_device_decide_nothing) {
  s->act = change_device;
  tune(s);
  g_assert_cmpuint(s->base.n_device_changes, ==, 1);
  const GArray *samples = find_finalist(s, 0)->samples_ms;
  g_assert_cmpuint(samples->len, >, 0);
  for (guint i = 0; i < samples->len; i++)
    g_assert_cmpfloat(g_array_index(samples, double, i), ==, 10);
}

TEST(another_sizes_leader_is_timed_against_the_winner_and_may_beat_it) {
  KdChoice slower = 30, faster = 40;
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  g_ptr_array_add(candidates, &slower);
  g_ptr_array_add(candidates, &faster);
  s->times_ms[faster] = 8;
  s->options.budget.configurations = 5;
  run_stages(s, candidates);
  g_assert_no_error(s->error);
  g_assert_cmpuint(get_winner(s), ==, faster);
  g_assert_cmpuint(s->run->slowdowns->len, ==, 2);
  g_assert_cmpfloat(g_array_index(s->run->slowdowns, KdSlowdown, 1).factor, ==, 5);
}

static void be_slow_when_cold(Script *s, const KdTrial *trial, KdReport *report) {
  scale_times(report, trial->request.swaps_cache ? 3 : 1);
}

TEST(times_in_the_other_cache_are_kept_apart) {
  kd_project_set(s->project, "KernelSpecification.Language", cJSON_CreateString("CUDA"));
  s->times_ms[0] = 1;
  s->act = be_slow_when_cold;
  tune(s);
  const KdFinalist *winner = find_finalist(s, 0);
  g_assert_cmpfloat(winner->time_ms.high, ==, 1);
  g_assert_cmpfloat(kd_figures_get(winner->figures, KD_FIGURE_COLD_TIME), ==, 3);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD_TEST(the_leaders_and_the_baseline_race);
  ADD_TEST(a_leader_that_is_right_only_once_is_dropped);
  ADD_TEST(a_leader_that_goes_wrong_in_the_race_is_dropped);
  ADD_TEST(a_winner_that_is_seldom_wrong_is_dropped);
  ADD_TEST(equal_times_tie);
  ADD_TEST(identical_builds_tie_whatever_their_times);
  ADD_TEST(the_real_winner_is_found_under_noise);
  ADD_TEST(near_equal_long_launches_take_about_ten_each);
  ADD_TEST(checked_launches_that_are_slower_are_no_samples);
  ADD_TEST(those_that_a_lucky_leader_kept_out_get_a_rematch);
  ADD_TEST(finals_far_slower_than_the_search_are_pointed_out);
  ADD_TEST(leaders_that_all_break_the_bound_in_the_finals_leave_no_winner);
  ADD_TEST(times_from_a_lost_device_decide_nothing);
  ADD_TEST(another_sizes_leader_is_timed_against_the_winner_and_may_beat_it);
  ADD_TEST(times_in_the_other_cache_are_kept_apart);
  return g_test_run();
}
