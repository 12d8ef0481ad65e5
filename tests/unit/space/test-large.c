#include "base/error.h"
#include "fixture.h"

static int sum_digits(const KdChoice *choices) {
  int sum = 0;
  for (int i = 0; i < 15; i++)
    sum += (int)choices[i];
  return sum;
}

/* How many fifteen-digit strings have a sum from `least` to `most`. */
static double count_sums(int least, int most) {
  double ways[15 * 9 + 1] = {1};
  for (int digits = 0; digits < 15; digits++)
    for (int sum = 15 * 9; sum > 0; sum--)
      for (int digit = 1; digit <= MIN(9, sum); digit++)
        ways[sum] += ways[sum - digit];
  double count = 0;
  for (int sum = least; sum <= most; sum++)
    count += ways[sum];
  return count;
}

static void test_independent_groups_count_exactly(void) {
  g_autoptr(KdSpace) space = make_space(FIFTEEN_DIGITS, "a < o; c == d");
  KdChoice choices[MAX_CHOICES];
  g_assert_true(kd_space_is_listed(space));
  g_assert_cmpfloat(kd_space_get_total(space), ==, 1e15);
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 45e12);
  kd_space_get_nth(space, (guint64)45e12 - 1, choices);
  g_assert_cmpint(sum_digits(choices), ==, 15 * 9 - 1);
  g_assert_false(kd_space_get_next(space, choices));
}

static void test_indexing_works_past_64_bits(void) {
  g_autoptr(KdSpace) space = make_space("a b c d e f g h=range(1000)", "");
  KdChoice choices[MAX_CHOICES];
  kd_space_get_nth(space, 7006005, choices);
  assert_configuration(space, choices, "a=0, b=0, c=0, d=0, e=0, f=7, g=6, h=5");
}

static void test_bounds_list_a_thin_corner(void) {
  g_autoptr(KdSpace) space = make_space(FIFTEEN_DIGITS, DIGIT_SUM " >= 132");
  g_assert_true(kd_space_is_listed(space));
  g_assert_cmpfloat(kd_space_get_valid(space), ==, count_sums(132, 135));
}

static void test_tied_group_is_estimated(void) {
  g_autoptr(KdSpace) space = make_space(FIFTEEN_DIGITS, DIGIT_SUM " <= 70");
  g_assert_false(kd_space_is_listed(space));
  g_assert_cmpfloat_with_epsilon(kd_space_get_valid(space) / count_sums(0, 70), 1, 0.1);
}

static void test_sparse_group_is_sampled(void) {
  g_autoptr(KdSpace) space = make_space(FIFTEEN_DIGITS, DIGIT_SUM " == 110");
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  KdChoice choices[MAX_CHOICES], previous[MAX_CHOICES] = {0};
  g_assert_false(kd_space_is_listed(space));
  for (int i = 0; i < 20; i++) {
    g_assert_true(kd_space_sample(space, rand, choices));
    g_assert_cmpint(sum_digits(choices), ==, 110);
    g_assert_true(kd_space_contains(space, choices));
    g_assert_false(memcmp(choices, previous, 15 * sizeof *choices) == 0);
    memcpy(previous, choices, sizeof previous);
    choices[7] = (choices[7] + 1) % 10;
    g_assert_false(kd_space_contains(space, choices));
  }
}

static void test_tied_group_is_walked_in_order(void) {
  g_autoptr(GPtrArray) parameters = make_parameters(FIFTEEN_DIGITS "; z=[0, 1]");
  ((KdParameter *)parameters->pdata[0])->default_choice = 5;
  g_autoptr(KdSpace) space = make_space_of(parameters, DIGIT_SUM " >= 100");
  KdChoice choices[MAX_CHOICES];
  g_assert_true(kd_space_get_first(space, choices));
  assert_configuration(
      space, choices,
      "a=0, b=0, c=0, d=1, e=9, f=9, g=9, h=9, i=9, j=9, k=9, l=9, m=9, n=9, o=9, z=0");
  g_assert_true(kd_space_get_next(space, choices) && kd_space_get_next(space, choices));
  assert_configuration(
      space, choices,
      "a=0, b=0, c=0, d=2, e=8, f=9, g=9, h=9, i=9, j=9, k=9, l=9, m=9, n=9, o=9, z=0");
  g_assert_true(kd_space_get_default(space, choices));
  assert_configuration(
      space, choices,
      "a=5, b=0, c=0, d=0, e=5, f=9, g=9, h=9, i=9, j=9, k=9, l=9, m=9, n=9, o=9, z=0");
}

static void test_impossible_bound_is_blamed(void) {
  g_autoptr(KdSpace) space = make_space(FIFTEEN_DIGITS, "a < b; " DIGIT_SUM " > 135; c < d");
  g_assert_true(kd_space_is_listed(space));
  g_assert_nonnull(strstr(kd_space_explain_empty(space), "> 135”"));
}

static void test_error_in_a_tied_group_is_found(void) {
  g_autoptr(GPtrArray) parameters = make_parameters(FIFTEEN_DIGITS);
  g_autoptr(GPtrArray) conditions = make_conditions(parameters, "(" DIGIT_SUM ") / (a - 9) < 0");
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_space_new(parameters, conditions, NULL, &error));
  g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
  g_assert_nonnull(strstr(error->message, "a=9"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/large/independent-groups-count-exactly", test_independent_groups_count_exactly);
  g_test_add_func("/large/indexing-works-past-64-bits", test_indexing_works_past_64_bits);
  g_test_add_func("/large/bounds-list-a-thin-corner", test_bounds_list_a_thin_corner);
  g_test_add_func("/large/tied-group-is-estimated", test_tied_group_is_estimated);
  g_test_add_func("/large/sparse-group-is-sampled", test_sparse_group_is_sampled);
  g_test_add_func("/large/tied-group-is-walked-in-order", test_tied_group_is_walked_in_order);
  g_test_add_func("/large/impossible-bound-is-blamed", test_impossible_bound_is_blamed);
  g_test_add_func("/large/error-in-a-tied-group-is-found", test_error_in_a_tied_group_is_found);
  return g_test_run();
}
