#include "expectations.h"

static void test_division_rounds_down(void) {
  expect_value("-7 // 2, -7 % 2, 7 % -2, 7 / 2", "[-4, 1, -1, 3.5]");
  expect_value("1 // 0.1, -x % 2.5, 0.0 % -1", "[9.0, 1.5, -0.0]");
  expect_value("-2**63 // -1", "9223372036854775808");
}

static void test_large_integers_stay_exact(void) {
  expect_value("2**53 + 1 == 2.0**53, 2**53 + 1 > 2.0**53", "[False, True]");
  expect_value("(2**53 + 1) / 3", "3002399751580331.0");
  expect_value("2**64 - 1, 0x_ff, 0b101, 0o17, 1_000", "[18446744073709551615, 255, 5, 15, 1000]");
}

static void test_integers_never_wrap(void) {
  expect_error("2**127", "128 bits");
  expect_error("2**126 + 2**126", "128 bits");
  expect_error("-2**126 - 2**126", "128 bits");
  expect_error("x << 125", "128 bits");
  expect_error("2**64 * 2**64", "128 bits");
  expect_error("int(1e39)", "128 bits");
  expect_error("170141183460469231731687303715884105728", "128 bits");
}

static void test_operators_bind_as_in_python(void) {
  expect_value("-2**2, 2**-1, 2**3**2, 1 + 2 << 3, x & 3 == 2", "[-4, 0.5, 512, 24, True]");
  expect_value("not x in (1, 2), 1 < x < 5, 1 < x not in [7]", "[True, False, True]");
}

static void test_unreached_parts_cannot_fail(void) {
  expect_value("x or 1 // 0, 0 and 1 // 0, 1 if x else 1 // 0, x < 1 < 1 // 0", "[6, 0, 1, False]");
  expect_value("any(x // k for k in [1, 0])", "True");
  expect_error("any([x // k for k in [1, 0]])", "divisor is zero");
}

static void test_commas_make_lists(void) {
  expect_value("1, 2, 4", "[1, 2, 4]");
  expect_value("1,", "[1]");
  expect_value("(1), (1,), ()", "[1, [1], []]");
  expect_value("[1, # one\r\n 2,\r\n]", "[1, 2]");
}

static void test_comprehensions_have_their_own_scope(void) {
  expect_value("[x for x in range(x) if x % 2] + [x]", "[1, 3, 5, 6]");
  expect_value("[a * b for a in (1, 2) for b in range(a, 3)]", "[1, 2, 4]");
  expect_error("[a for a in [1]] + [a]", "“a” is not defined");
}

static void test_strings_count_characters(void) {
  expect_value("len('né'), 'né'[-1], \"né\"[::-1] * 2", "[2, 'é', 'énén']");
  expect_value("'float' + str(x - 2)", "'float4'");
}

static void test_functions_take_a_module_prefix(void) {
  expect_value("math.ceil(x / 4), np.floor(-0.5), log2(8), numpy.pi",
               "[2, -1, 3.0, 3.141592653589793]");
  expect_value("pow(2, 3), math.pow(2, 3)", "[8, 8.0]");
  expect_value("round(2.5), round(2.675, 2), round(250, -2)", "[2, 2.67, 200]");
}

static void test_variables_shadow_builtins(void) {
  g_autoptr(KdExpr) expr =
      kd_expr_parse("max + pi", (const char *[]){"pi", "unused", "max", NULL}, NULL);
  g_auto(KdValue) value = {0};
  g_assert_true(kd_expr_eval(expr, (KdValue[]){KD_INT(1), {0}, KD_INT(2)}, &value, NULL));
  g_assert_true(kd_value_equal(&value, &KD_INT(3)));
}

static void test_only_variables_that_are_read_are_used(void) {
  const char *text = "[a for a in range(b)]";
  g_autoptr(KdExpr) expr = kd_expr_parse(text, (const char *[]){"a", "b", "c", NULL}, NULL);
  g_assert_cmpstr(kd_expr_get_text(expr), ==, text);
  for (guint slot = 0; slot < 4; slot++)
    g_assert_cmpint(kd_expr_uses(expr, slot), ==, slot == 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/language/division-rounds-down", test_division_rounds_down);
  g_test_add_func("/language/large-integers-stay-exact", test_large_integers_stay_exact);
  g_test_add_func("/language/integers-never-wrap", test_integers_never_wrap);
  g_test_add_func("/language/operators-bind-as-in-python", test_operators_bind_as_in_python);
  g_test_add_func("/language/unreached-parts-cannot-fail", test_unreached_parts_cannot_fail);
  g_test_add_func("/language/commas-make-lists", test_commas_make_lists);
  g_test_add_func("/language/comprehensions-have-their-own-scope",
                  test_comprehensions_have_their_own_scope);
  g_test_add_func("/language/strings-count-characters", test_strings_count_characters);
  g_test_add_func("/language/functions-take-a-module-prefix", test_functions_take_a_module_prefix);
  g_test_add_func("/language/variables-shadow-builtins", test_variables_shadow_builtins);
  g_test_add_func("/language/only-variables-that-are-read-are-used",
                  test_only_variables_that_are_read_are_used);
  return g_test_run();
}
