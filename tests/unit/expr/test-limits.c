#include "expectations.h"

/* `middle` with `before` and `after` repeated on either side. */
static char *repeat(const char *before, const char *middle, const char *after, guint times) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i <= 2 * times; i++)
    g_string_append(text, i < times ? before : i == times ? middle : after);
  return g_string_free(text, FALSE);
}

static void expect_repeated_error(const char *before, const char *middle, const char *after,
                                  guint times, const char *part) {
  g_autofree char *text = repeat(before, middle, after, times);
  expect_error(text, part);
}

static void test_long_text_is_refused(void) {
  expect_repeated_error(" ", "1", "", 1000000, "longer than");
}

static void test_deep_text_is_refused(void) {
  expect_repeated_error("(", "x", ")", 50000, "deep");
  expect_repeated_error("[", "x", "]", 50000, "deep");
  expect_repeated_error("abs(", "x", ")", 50000, "deep");
  expect_repeated_error("-", "x", "", 50000, "deep");
  expect_repeated_error("not ", "x", "", 50000, "deep");
  expect_repeated_error("x**", "x", "", 50000, "deep");
  expect_repeated_error("x if x else ", "x", "", 50000, "deep");
  expect_repeated_error("", "x", "+x", 50000, "deep");
  expect_repeated_error("", "x", " and x", 50000, "deep");
  expect_repeated_error("", "x", "[0]", 50000, "deep");
  expect_repeated_error("[x for a in [1] if ", "x", "]", 33, "loops");
}

static void test_text_near_the_limits_works(void) {
  g_autofree char *chain = repeat("", "x", "+x", 499);
  expect_value(chain, "3000");
  g_autofree char *nest = repeat("abs(", "x", ")", 499);
  expect_value(nest, "6");
  expect_value("len([k for k in range(10**6) if k % 2])", "500000");
}

static void test_huge_values_are_refused(void) {
  expect_error("range(10**12)", "at most");
  expect_error("range(-2**126, 2**126)", "at most");
  expect_error("[0] * 10**10", "at most");
  expect_error("'ab' * 2**126", "at most");
  expect_error("[[0] * 1000] * 1001", "at most");
  expect_error("9**9**9", "128 bits");
  expect_error("1 << 10**30", "128 bits");
  expect_value("[] * 10**30, 1**10**30", "[[], 1]");
}

static void test_shared_items_count_each_time(void) {
  expect_repeated_error("[[a, a] for a in ", "[1]", "]", 60, "at most");
  expect_repeated_error("[a + a for a in ", "['a']", "]", 60, "at most");
}

static void test_deep_values_are_refused(void) {
  g_autofree char *wrapped = repeat("[", "a", "]", 200);
  g_autofree char *layer = g_strdup_printf("[%s for a in ", wrapped);
  expect_repeated_error(layer, "[1]", "]", 3, "deep");
}

static void test_long_evaluations_are_stopped(void) {
  expect_error("[0 for a in range(9999) for b in range(9999) for c in range(9999) if x < 0]",
               "steps");
  expect_error("[0 for s in ['a' * 10**5] for b in range(10**5) if 'b' in s]", "steps");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/limits/long-text-is-refused", test_long_text_is_refused);
  g_test_add_func("/limits/deep-text-is-refused", test_deep_text_is_refused);
  g_test_add_func("/limits/text-near-the-limits-works", test_text_near_the_limits_works);
  g_test_add_func("/limits/huge-values-are-refused", test_huge_values_are_refused);
  g_test_add_func("/limits/shared-items-count-each-time", test_shared_items_count_each_time);
  g_test_add_func("/limits/deep-values-are-refused", test_deep_values_are_refused);
  g_test_add_func("/limits/long-evaluations-are-stopped", test_long_evaluations_are_stopped);
  return g_test_run();
}
