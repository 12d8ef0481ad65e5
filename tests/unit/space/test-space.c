#include "base/error.h"
#include "fixture.h"

static void assert_valid(const char *parameters, const char *conditions, double expected) {
  g_autoptr(KdSpace) space = make_space(parameters, conditions);
  g_assert_true(kd_space_is_listed(space));
  g_assert_cmpfloat(kd_space_get_valid(space), ==, expected);
  g_assert_null(kd_space_explain_empty(space));
}

static void assert_refused(const char *parameters_text, const char *conditions_text,
                           const char *expected) {
  g_autoptr(GPtrArray) parameters = make_parameters(parameters_text);
  g_autoptr(GPtrArray) conditions = make_conditions(parameters, conditions_text);
  g_autoptr(GError) error = NULL;
  g_assert_null(kd_space_new(parameters, conditions, NULL, &error));
  g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
  g_assert_nonnull(strstr(error->message, expected));
}

static void assert_empty(const char *parameters, const char *conditions, const char *blamed) {
  g_autoptr(KdSpace) space = make_space(parameters, conditions);
  KdChoice choices[MAX_CHOICES] = {0};
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 0);
  g_assert_nonnull(strstr(kd_space_explain_empty(space), blamed));
  g_assert_false(kd_space_get_first(space, choices));
  g_assert_false(kd_space_contains(space, choices));
}

static void test_no_parameters_give_one_configuration(void) {
  g_autoptr(KdSpace) space = make_space("", "1 < 2");
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 1);
  g_assert_true(kd_space_get_first(space, NULL));
  g_assert_false(kd_space_get_next(space, NULL));
}

static void test_equal_parameters_are_listed_however_written(void) {
  const char *ten = "a b c d e f g h i j=range(10)";
  assert_valid(ten, "a==b; b==c; c==d; d==e; e==f; f==g; g==h; h==i; i==j", 10);
  assert_valid(ten, "a==j; b==j; c==j; d==j; e==j; f==j; g==j; h==j; i==j", 10);
  assert_valid(ten, "a == b == c == d == e == f == g == h == i == j", 10);
  assert_valid(ten, "a==b and b==c and (c==d and d==e==f) and f==g and g==h and h==i and i==j", 10);
}

static void test_rows_may_be_wider_than_64_bits(void) {
  g_autoptr(KdSpace) space =
      make_space("a b c d e f g h=range(300)", "a == b == c == d == e == f == g == 299 - h");
  KdChoice choices[MAX_CHOICES];
  g_assert_cmpfloat(kd_space_get_valid(space), ==, 300);
  kd_space_get_nth(space, 257, choices);
  assert_configuration(space, choices, "a=257, b=257, c=257, d=257, e=257, f=257, g=257, h=42");
}

static void test_error_names_the_condition_and_values(void) {
  assert_refused("a=[4]; b=[1, 0]; c=[1, 2]", "c > 0; a / b > 1",
                 "“a / b > 1” cannot be evaluated for a=4, b=0: ");
  assert_refused("a=[1, 2]", "1 / 0", "“1 / 0” cannot be evaluated: ");
}

static void test_earlier_condition_prevents_an_error(void) {
  assert_valid("a b=range(3)", "b != 0; a % b == 0", 5);
  assert_valid("a b=range(3)", "b != 0 and a % b == 0", 5);
  assert_valid("a b=range(3)", "0 < b <= 2 // b", 3);
  assert_valid("a b c=range(3)", "b > c; a % b == 0", 7);
  assert_empty("a b c=range(3)", "c > 5; a % b == 0", "“c > 5”");
}

static void test_later_condition_does_not_hide_an_error(void) {
  assert_refused("a b=range(3)", "a % b == 0; b != 0", "b=0");
  assert_refused("a b c=range(3)", "a % b == 0; c > 5", "b=0");
}

static void test_empty_space_names_the_cause(void) {
  assert_empty("a b=range(4)", "a < b; a > 0 and a + b > 9; b > 1", "“a > 0 and a + b > 9”");
  assert_empty("a b=range(4)", "a < 2; b > 7; a > 2", "“b > 7”");
  assert_empty("a=[1]", "a > 1", "“a > 1”");
  assert_empty("a=[1]; b=[]", "a > 0", "“b”");
}

static void test_default_is_completed_by_first_valid_choices(void) {
  g_autoptr(GPtrArray) parameters = make_parameters("a b c=range(4)");
  KdParameter *b = parameters->pdata[1];
  g_autoptr(KdSpace) space = make_space_of(parameters, "a > b; c != 0");
  KdChoice choices[MAX_CHOICES];
  b->default_choice = 2;
  g_assert_true(kd_space_get_default(space, choices));
  assert_configuration(space, choices, "a=3, b=2, c=1");
  b->default_choice = 3;
  g_assert_false(kd_space_get_default(space, choices));
}

static void test_samples_are_uniform(void) {
  g_autoptr(KdSpace) space = make_space("a b=range(4)", "b <= a");
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  int counts[4][4] = {0};
  for (int i = 0; i < 10000; i++) {
    KdChoice choices[2];
    g_assert_true(kd_space_sample(space, rand, choices));
    counts[choices[0]][choices[1]]++;
  }
  for (int a = 0; a < 4; a++)
    for (int b = 0; b < 4; b++)
      g_assert_cmpfloat_with_epsilon(counts[a][b], b <= a ? 1000 : 0, b <= a ? 150 : 1);
}

static void test_cancelling_is_an_error(void) {
  g_autoptr(GPtrArray) parameters = make_parameters(FIFTEEN_DIGITS);
  g_autoptr(GPtrArray) conditions = make_conditions(parameters, "(" DIGIT_SUM ") % 7 == 0");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(kd_space_new(parameters, conditions, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_too_many_parameters_are_refused(void) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (int i = 0; i < 1000; i++)
    g_string_append_printf(names, "p%d ", i);
  assert_refused(g_string_append(names, "last=[1]")->str, "", "the limit is 1000");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/space/no-parameters-give-one-configuration",
                  test_no_parameters_give_one_configuration);
  g_test_add_func("/space/equal-parameters-are-listed-however-written",
                  test_equal_parameters_are_listed_however_written);
  g_test_add_func("/space/rows-may-be-wider-than-64-bits", test_rows_may_be_wider_than_64_bits);
  g_test_add_func("/space/error-names-the-condition-and-values",
                  test_error_names_the_condition_and_values);
  g_test_add_func("/space/earlier-condition-prevents-an-error",
                  test_earlier_condition_prevents_an_error);
  g_test_add_func("/space/later-condition-does-not-hide-an-error",
                  test_later_condition_does_not_hide_an_error);
  g_test_add_func("/space/empty-space-names-the-cause", test_empty_space_names_the_cause);
  g_test_add_func("/space/default-is-completed-by-first-valid-choices",
                  test_default_is_completed_by_first_valid_choices);
  g_test_add_func("/space/samples-are-uniform", test_samples_are_uniform);
  g_test_add_func("/space/cancelling-is-an-error", test_cancelling_is_an_error);
  g_test_add_func("/space/too-many-parameters-are-refused", test_too_many_parameters_are_refused);
  return g_test_run();
}
