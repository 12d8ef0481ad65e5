#include "expectations.h"

static void test_c_habits_get_the_python_spelling(void) {
  expect_error("x && 1", "column 3: write “and” instead of “&&”");
  expect_error("x || 1", "“or”");
  expect_error("!x", "“not”");
  expect_error("x = 1", "“==”");
  expect_error("x ? 1 : 2", "if c else");
  expect_error("x == true", "“True”");
  expect_error("1.0f", "remove the “f”");
  expect_error("010", "0o17");
  expect_error("x in {1, 2}", "“[”");
}

static void test_unknown_names_suggest_the_nearest(void) {
  expect_error("2 * block_sise",
               "column 5: “block_sise” is not defined; did you mean “block_size”?");
  expect_error("math.sqr(2)", "“sqrt”");
  expect_error("__import__('os')", "not defined");
  expect_error("x(1)", "cannot be called");
  expect_error("max", "needs arguments");
}

static void test_syntax_errors_give_the_column(void) {
  expect_error(" ", "empty");
  expect_error("[1, 2", "column 6: “]” is expected");
  expect_error("1 + ", "column 5: a value");
  expect_error("1 2", "column 3: an operator or a comma");
  expect_error("1)", "never opened");
  expect_error("'é' + 'a", "column 7: the string has no closing quote");
  expect_error("1 if x", "“else”");
  expect_error("1 $ 2", "U+0024");
  expect_error("1..2", "malformed");
  expect_error("'\\0'", "escape");
  expect_error("[1 for 2 in x]", "a name");
  expect_error("'\xff'", "UTF-8");
}

static void test_failed_operations_give_their_column(void) {
  expect_error("1 + x % (x - 6)", "column 7: the divisor is zero");
  expect_error("x + 'a'", "column 3: “+” does not work on int and str");
  expect_error("[1][x]", "index 6 is out of range");
  expect_error("1 + sqrt(-x)", "column 5: sqrt(-6)");
  expect_error("range(x / 2)", "“range” does not work on float");
  expect_error("(-x) ** 0.5", "fractional");
  expect_error("len()", "too few");
  expect_error("len(x, x)", "too many");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/errors/c-habits-get-the-python-spelling",
                  test_c_habits_get_the_python_spelling);
  g_test_add_func("/errors/unknown-names-suggest-the-nearest",
                  test_unknown_names_suggest_the_nearest);
  g_test_add_func("/errors/syntax-errors-give-the-column", test_syntax_errors_give_the_column);
  g_test_add_func("/errors/failed-operations-give-their-column",
                  test_failed_operations_give_their_column);
  return g_test_run();
}
