#include "expectations.h"

static KdValue constant(const char *text) {
  KdValue value;
  g_assert_true(kd_expr_eval_constant(text, &value, NULL));
  return value;
}

static void expect_text(char *got, const char *wanted) {
  g_assert_cmpstr(got, ==, wanted);
  g_free(got);
}

static void test_equal_values_hash_alike(void) {
  g_auto(KdValue) groups = constant(
      "(1, 1.0, True), (0, -0.0, False), (2**70, 2.0**70), "
      "(2**70 + 1,), ('1', str(1)), ([1, 2], (1.0, 2)), ([2, 1],), (None, None), (0.5,), (inf,)");
  for (guint i = 0; i < groups.list->len; i++) {
    const KdValue *group = kd_value_item(&groups, i);
    for (guint j = 0; j < group->list->len; j++) {
      const KdValue *value = kd_value_item(group, j);
      g_assert_cmpuint(kd_value_hash(value), ==, kd_value_hash(kd_value_item(group, 0)));
      for (guint k = 0; k < groups.list->len; k++)
        g_assert_cmpint(kd_value_equal(value, kd_value_item(kd_value_item(&groups, k), 0)), ==,
                        k == i);
    }
  }
}

static void test_repr_reads_back(void) {
  const char *text = "[None, True, -170141183460469231731687303715884105727, -0.0, 1e-07, 5e-324, "
                     "-inf, nan, \"it's\", '\"\\'\\\\\\n\\x01é\\xa0', [[]]]";
  expect_value(text, text);
}

static void test_defines_spell_bools_as_digits(void) {
  g_auto(KdValue) word = kd_value_new_string("float4");
  expect_text(kd_value_to_define(&word), "float4");
  expect_text(kd_value_to_define(&KD_BOOL(TRUE)), "1");
  expect_text(kd_value_to_text(&KD_BOOL(TRUE)), "True");
  expect_text(kd_value_to_define(&KD_FLOAT(2)), "2.0");
}

static void test_json_spells_numbers_exactly(void) {
  g_auto(KdValue) value = constant("2**64 - 1, 1.0, True, None, 'a', inf");
  g_autoptr(cJSON) json = kd_value_to_json(&value);
  expect_text(kd_json_print(json, FALSE), "[18446744073709551615,1.0,true,null,\"a\",\"inf\"]");
}

static void test_whole_json_numbers_become_integers(void) {
  g_autoptr(cJSON) json = cJSON_Parse("[2.0, 2.5, 1e20, false, \"a\", [{}]]");
  g_auto(KdValue) value = kd_value_from_json(json);
  expect_text(kd_value_to_repr(&value), "[2, 2.5, 1e+20, False, 'a', [None]]");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/value/equal-values-hash-alike", test_equal_values_hash_alike);
  g_test_add_func("/value/repr-reads-back", test_repr_reads_back);
  g_test_add_func("/value/defines-spell-bools-as-digits", test_defines_spell_bools_as_digits);
  g_test_add_func("/value/json-spells-numbers-exactly", test_json_spells_numbers_exactly);
  g_test_add_func("/value/whole-json-numbers-become-integers",
                  test_whole_json_numbers_become_integers);
  return g_test_run();
}
