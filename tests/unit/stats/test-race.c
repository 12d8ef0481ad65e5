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

static void places_go_to_those_who_may_be_best(void) {
  const KdContender contenders[] = {{2, 1.9, 1}, {NAN, NAN, 1}, {1.5, 1, 1}, {1, 1, 1}};
  g_autoptr(GArray) chosen = kd_race_choose(contenders, 4, 1000);
  g_assert_cmpmem(chosen->data, chosen->len * sizeof(guint), ((guint[]){3, 2}), 2 * sizeof(guint));
}

static void a_long_search_pays_for_wild_cards(void) {
  const KdContender contenders[] = {{2, 1.9, 1}, {3, 2.5, 1}, {1.5, 1.4, 1}, {1, 1, 1}};
  g_autoptr(GArray) one = kd_race_choose(contenders, 4, 4000);
  g_assert_cmpmem(one->data, one->len * sizeof(guint), ((guint[]){3, 2}), 2 * sizeof(guint));
  g_autoptr(GArray) all = kd_race_choose(contenders, 4, 60000);
  g_assert_cmpmem(all->data, all->len * sizeof(guint), ((guint[]){3, 2, 0}), 3 * sizeof(guint));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/race/lowest-cost-wins", the_lowest_cost_wins_and_losers_leave_early);
  g_test_add_func("/race/negligible-difference", a_negligible_difference_is_a_tie);
  g_test_add_func("/race/drift", drift_larger_than_the_lead_does_not_decide);
  g_test_add_func("/race/negative-costs", costs_that_are_maximised_are_negative);
  g_test_add_func("/race/failure", a_failure_disqualifies);
  g_test_add_func("/race/places", places_go_to_those_who_may_be_best);
  g_test_add_func("/race/wild-cards", a_long_search_pays_for_wild_cards);
  return g_test_run();
}
