#include "base/error.h"
#include "search/budget.h"

static KdBudget parse(const char *text) {
  KdBudget budget = {0};
  g_assert_true(kd_budget_parse(text, &budget, NULL));
  g_assert_false(kd_budget_is_unlimited(&budget));
  return budget;
}

static guint64 count(const char *text, double valid) {
  KdBudget budget = parse(text);
  return kd_budget_count(&budget, valid);
}

static void test_counts_times_and_shares_are_read(void) {
  g_assert_cmpuint(parse(" 200 ").configurations, ==, 200);
  g_assert_cmpfloat(parse("90s").seconds, ==, 90);
  g_assert_cmpfloat(parse("5m").seconds, ==, 300);
  g_assert_cmpfloat(parse("5 min").seconds, ==, 300);
  g_assert_cmpfloat(parse("1.5h").seconds, ==, 5400);
  g_assert_cmpfloat(parse("10%").fraction, ==, 0.1);
}

static void test_other_text_is_refused(void) {
  const char *texts[] = {"",     "0",    "-5",    "1.5",  "0s",
                         "-1s",  "s",    "101%",  "10%%", "5ms",
                         "infs", "nan%", "0x10s", "1,5h", "99999999999999999999"};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    KdBudget budget = {0};
    g_autoptr(GError) error = NULL;
    g_assert_false(kd_budget_parse(texts[i], &budget, &error));
    g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
    g_assert_true(kd_budget_is_unlimited(&budget));
  }
}

static void test_count_is_at_least_one_and_at_most_all(void) {
  g_assert_cmpuint(count("100", 4), ==, 4);
  g_assert_cmpuint(count("1%", 4), ==, 1);
  g_assert_cmpuint(count("90s", 4), ==, 4);
  g_assert_cmpuint(count("90s", 1e30), ==, G_MAXUINT64);
  g_assert_cmpuint(count("5", 0), ==, 0);
}

static void test_whole_shares_are_exact(void) {
  for (guint percent = 1; percent <= 100; percent++) {
    g_autofree char *text = g_strdup_printf("%u%%", percent);
    g_assert_cmpuint(count(text, 100), ==, percent);
  }
}

static void test_tightest_limit_wins(void) {
  KdBudget budget = {.configurations = 30, .fraction = 0.5};
  g_assert_cmpuint(kd_budget_count(&budget, 100), ==, 30);
  g_assert_cmpuint(kd_budget_count(&budget, 40), ==, 20);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/budget/counts-times-and-shares-are-read",
                  test_counts_times_and_shares_are_read);
  g_test_add_func("/budget/other-text-is-refused", test_other_text_is_refused);
  g_test_add_func("/budget/count-is-at-least-one-and-at-most-all",
                  test_count_is_at_least_one_and_at_most_all);
  g_test_add_func("/budget/whole-shares-are-exact", test_whole_shares_are_exact);
  g_test_add_func("/budget/tightest-limit-wins", test_tightest_limit_wins);
  return g_test_run();
}
