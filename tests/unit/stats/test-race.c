#include <math.h>

#include "stats/race.h"

/* Each visit takes a millisecond, and the machine slows by `drift` with each. */
static KdRace *run(const double *costs, guint count, double drift, guint *visits) {
  KdRace *race = kd_race_new(count, 1000, 1);
  double slowness = 1;
  for (guint entrant; kd_race_next(race, &entrant); visits[entrant]++) {
    kd_race_report(race, costs[entrant] * slowness, 1);
    slowness += drift;
  }
  return race;
}

static void the_lowest_cost_wins_and_losers_leave_early(void) {
  guint visits[3] = {0};
  g_autoptr(KdRace) race = run((double[]){2, 1, 1.05}, 3, 0, visits);
  g_assert_cmpint(kd_race_get_winner(race), ==, 1);
  g_assert_false(kd_race_ties(race, 0) || kd_race_ties(race, 1) || kd_race_ties(race, 2));
  g_assert_cmpuint(visits[0], <, visits[1]);
}

static void a_negligible_difference_is_a_tie(void) {
  guint visits[2] = {0};
  g_autoptr(KdRace) race = run((double[]){1.005, 1}, 2, 0, visits);
  g_assert_cmpint(kd_race_get_winner(race), ==, 1);
  g_assert_true(kd_race_ties(race, 0));
}

static void drift_larger_than_the_lead_does_not_decide(void) {
  guint visits[5] = {0};
  g_autoptr(KdRace) race = run((double[]){1, 1, 1, 1, 0.95}, 5, 0.01, visits);
  g_assert_cmpint(kd_race_get_winner(race), ==, 4);
}

static void costs_that_are_maximised_are_negative(void) {
  guint visits[2] = {0};
  g_autoptr(KdRace) race = run((double[]){-100, -120}, 2, 0, visits);
  g_assert_cmpint(kd_race_get_winner(race), ==, 1);
  g_assert_false(kd_race_ties(race, 0));
}

static void a_failure_disqualifies(void) {
  guint visits[2] = {0};
  g_autoptr(KdRace) race = run((double[]){NAN, 5}, 2, 0, visits);
  g_assert_cmpint(kd_race_get_winner(race), ==, 1);
  g_autoptr(KdRace) empty = run((double[]){NAN, NAN}, 2, 0, visits);
  g_assert_cmpint(kd_race_get_winner(empty), ==, -1);
}

static void there_is_no_winner_if_others_lost_to_one_that_fails(void) {
  static const double costs[] = {1, 2, 1.001};
  /* The second leaves after one round, and the third runs on. */
  for (guint failing = 1; failing <= 4; failing++) {
    guint visits[G_N_ELEMENTS(costs)] = {0};
    g_autoptr(KdRace) race = kd_race_new(G_N_ELEMENTS(costs), 1000, 1);
    for (guint i = 0; i < G_N_ELEMENTS(costs); i++)
      kd_race_introduce(race, i, (KdContender){costs[i], costs[i]}, FALSE);
    for (guint entrant; kd_race_next(race, &entrant); visits[entrant]++)
      kd_race_report(race, entrant == 0 && visits[0] == failing ? NAN : costs[entrant], 1);
    g_assert_cmpint(kd_race_get_winner(race), ==, -1);
  }
}

static void places_go_to_those_who_may_be_best(void) {
  const KdContender contenders[] = {{2.5, 2.4, 1}, {NAN, NAN, 1}, {1.5, 1, 1}, {1, 1, 1}};
  g_autoptr(GArray) chosen = kd_race_choose(contenders, 4, 1000);
  g_assert_cmpmem(chosen->data, chosen->len * sizeof(guint), ((guint[]){3, 2}), 2 * sizeof(guint));
}

static void a_long_search_pays_for_wild_cards(void) {
  const KdContender contenders[] = {{2, 1.9, 1, 500}, {3, 2.5, 1}, {1.5, 1.4, 1}, {1, 1, 1}};
  g_autoptr(GArray) one = kd_race_choose(contenders, 4, 4000);
  g_assert_cmpmem(one->data, one->len * sizeof(guint), ((guint[]){3, 2}), 2 * sizeof(guint));
  g_autoptr(GArray) all = kd_race_choose(contenders, 4, 60000);
  g_assert_cmpmem(all->data, all->len * sizeof(guint), ((guint[]){3, 2, 0}), 3 * sizeof(guint));
}

static void what_was_far_behind_in_the_search_too_leaves_after_one_round(void) {
  static const double searched[] = {1, 2, 2, 1, 2}, costs[] = {1, 2, 0.9, 2, 2};
  enum { STAYS = 4 };
  guint visits[G_N_ELEMENTS(costs)] = {0};
  g_autoptr(KdRace) race = kd_race_new(G_N_ELEMENTS(costs), 1000, 1);
  for (guint i = 0; i < G_N_ELEMENTS(costs); i++)
    kd_race_introduce(race, i, (KdContender){searched[i], searched[i]}, i == STAYS);
  for (guint entrant; kd_race_next(race, &entrant); visits[entrant]++)
    kd_race_report(race, costs[entrant], 1);
  g_assert_cmpint(kd_race_get_winner(race), ==, 2);
  g_assert_cmpmem(visits, sizeof visits, ((guint[]){4, 1, 6, 4, 3}), sizeof visits);
}

static void a_race_keeps_to_its_budget(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  g_autoptr(KdRace) race = kd_race_new(20, 70, 1);
  guint visits = 0;
  for (guint entrant; kd_race_next(race, &entrant); visits++)
    kd_race_report(race, (entrant == 7 ? 0.9 : 1) + g_rand_double_range(rand, 0, 0.1), 1);
  g_assert_cmpuint(visits, <=, 70);
  g_assert_cmpint(kd_race_get_winner(race), ==, 7);
}

static void the_last_two_get_three_rounds_with_no_budget(void) {
  g_autoptr(KdRace) race = kd_race_new(2, 0, 1);
  guint visits = 0;
  for (guint entrant; kd_race_next(race, &entrant); visits++)
    kd_race_report(race, 1, 1);
  g_assert_cmpuint(visits, ==, 6);
}

/* Otherwise a place in the round that helps, as after a pause, would keep a leader ahead. */
static void the_leader_does_not_open_every_round(void) {
  guint opened[2] = {0};
  for (guint32 seed = 0; seed < 20; seed++) {
    g_autoptr(KdRace) race = kd_race_new(2, 0, seed);
    for (guint entrant, turn = 0; kd_race_next(race, &entrant); turn++) {
      opened[entrant] += turn > 0 && turn % 2 == 0;
      kd_race_report(race, entrant == 0 ? 1 : 1.005, 1);
    }
  }
  g_assert_cmpuint(MIN(opened[0], opened[1]), >=, (opened[0] + opened[1]) / 4);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/race/lowest-cost-wins", the_lowest_cost_wins_and_losers_leave_early);
  g_test_add_func("/race/negligible-difference", a_negligible_difference_is_a_tie);
  g_test_add_func("/race/drift", drift_larger_than_the_lead_does_not_decide);
  g_test_add_func("/race/negative-costs", costs_that_are_maximised_are_negative);
  g_test_add_func("/race/failure", a_failure_disqualifies);
  g_test_add_func("/race/failed-leader", there_is_no_winner_if_others_lost_to_one_that_fails);
  g_test_add_func("/race/places", places_go_to_those_who_may_be_best);
  g_test_add_func("/race/wild-cards", a_long_search_pays_for_wild_cards);
  g_test_add_func("/race/far-behind", what_was_far_behind_in_the_search_too_leaves_after_one_round);
  g_test_add_func("/race/budget", a_race_keeps_to_its_budget);
  g_test_add_func("/race/no-budget", the_last_two_get_three_rounds_with_no_budget);
  g_test_add_func("/race/order", the_leader_does_not_open_every_round);
  return g_test_run();
}
