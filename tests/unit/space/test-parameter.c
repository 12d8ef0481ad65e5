#include "fixture.h"

static void test_equal_values_are_added_once(void) {
  g_autoptr(GPtrArray) parameters = make_parameters("a=[4, 'x', 4, 4.0, 'x', 8]");
  const KdParameter *parameter = kd_parameters_get(parameters, 0);
  g_assert_cmpuint(parameter->values->len, ==, 3);
  g_assert_cmpuint(kd_parameter_find(parameter, &KD_INT(8)), ==, 2);
  g_assert_cmpuint(kd_parameter_find(parameter, &KD_INT(5)), ==, KD_NO_CHOICE);
}

static void test_configuration_is_spelt_as_text_and_json(void) {
  g_autoptr(GPtrArray) parameters = make_parameters("tile=[2, 4]; type=['float']; x=[1.0]");
  const KdChoice choices[] = {1, 0, 0};
  g_autofree char *text = kd_configuration_to_text(parameters, choices);
  g_assert_cmpstr(text, ==, "tile=4, type=float, x=1.0");
  g_autoptr(cJSON) json = kd_configuration_to_json(parameters, choices);
  g_autofree char *printed = kd_json_print(json, FALSE);
  g_assert_cmpstr(printed, ==, "{\"tile\":4,\"type\":\"float\",\"x\":1.0}");
}

static gboolean first_keys_are_equal(const char *a, const char *b) {
  g_autoptr(GPtrArray) first = make_parameters(a);
  g_autoptr(GPtrArray) second = make_parameters(b);
  const KdChoice choices[MAX_CHOICES] = {0};
  g_autofree char *first_key = kd_configuration_to_key(first, choices);
  g_autofree char *second_key = kd_configuration_to_key(second, choices);
  return g_str_equal(first_key, second_key);
}

static void test_key_ignores_order_but_not_type(void) {
  g_assert_true(first_keys_are_equal("a=[1]; b=[2]", "b=[2, 3]; a=[1]"));
  g_assert_false(first_keys_are_equal("a=[1]", "a=[1.0]"));
  g_assert_false(first_keys_are_equal("a=[1]", "a=['1']"));
  g_assert_false(first_keys_are_equal("a=['1,b=2']", "a=[1]; b=[2]"));
}

static void test_translation_needs_the_same_names_and_values(void) {
  g_autoptr(GPtrArray) from = make_parameters("a=[1, 2]; b=[5, 6]");
  g_autoptr(GPtrArray) to = make_parameters("b=[6, 5.0]; a=[0, 1, 2]");
  g_autoptr(GPtrArray) renamed = make_parameters("a=[1, 2]; c=[5, 6]");
  KdChoice translated[2];
  g_assert_true(kd_configuration_translate(from, (KdChoice[]){1, 1}, to, translated));
  g_assert_cmpuint(translated[0], ==, 0);
  g_assert_cmpuint(translated[1], ==, 2);
  g_assert_false(kd_configuration_translate(from, (KdChoice[]){1, 0}, to, translated));
  g_assert_false(kd_configuration_translate(from, (KdChoice[]){1, 1}, renamed, translated));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/parameter/equal-values-are-added-once", test_equal_values_are_added_once);
  g_test_add_func("/parameter/configuration-is-spelt-as-text-and-json",
                  test_configuration_is_spelt_as_text_and_json);
  g_test_add_func("/parameter/key-ignores-order-but-not-type", test_key_ignores_order_but_not_type);
  g_test_add_func("/parameter/translation-needs-the-same-names-and-values",
                  test_translation_needs_the_same_names_and_values);
  return g_test_run();
}
