#include <math.h>

#include "base/error.h"
#include "protocol/element.h"

static void assert_stored_as(KdElement element, KdValue value, KdValue expected) {
  guint8 bytes[10] = {0};
  g_assert_true(kd_element_store(element, &value, bytes + 1, NULL));
  KdValue loaded = kd_element_load(element, bytes + 1);
  g_assert_cmpint(loaded.kind, ==, expected.kind);
  g_assert_true(kd_value_equal(&loaded, &expected));
  g_assert_cmpuint(bytes[1 + kd_element_size(element)], ==, 0);
}

static void assert_refused(KdElement element, KdValue value) {
  g_autoptr(GError) error = NULL;
  guint64 cell = 0;
  g_assert_false(kd_element_store(element, &value, &cell, &error));
  g_assert_error(error, KD_ERROR, KD_ERROR_INPUT);
  g_assert_nonnull(strstr(error->message, kd_element_names[element]));
}

static void test_integers_hold_exactly_their_range(void) {
  for (KdElement element = 0; kd_element_is_integer(element); element++) {
    KdInt span = (KdInt)1 << (8 * kd_element_size(element));
    KdInt least = kd_element_names[element][0] == 'u' ? 0 : -span / 2;
    assert_stored_as(element, KD_INT(least), KD_INT(least));
    assert_stored_as(element, KD_INT(least + span - 1), KD_INT(least + span - 1));
    assert_refused(element, KD_INT(least - 1));
    assert_refused(element, KD_INT(least + span));
  }
}

static void test_numbers_convert_as_in_c(void) {
  assert_stored_as(KD_ELEMENT_INT32, KD_FLOAT(-2.75), KD_INT(-2));
  assert_stored_as(KD_ELEMENT_UINT8, KD_BOOL(TRUE), KD_INT(1));
  assert_stored_as(KD_ELEMENT_FLOAT, KD_FLOAT(0.1), KD_FLOAT(0.1F));
  assert_stored_as(KD_ELEMENT_DOUBLE, KD_INT(3), KD_FLOAT(3));
}

static void test_what_is_no_number_is_refused(void) {
  g_auto(KdValue) text = kd_value_new_string("1");
  assert_refused(KD_ELEMENT_FLOAT, text);
  assert_refused(KD_ELEMENT_INT64, KD_FLOAT(NAN));
  assert_refused(KD_ELEMENT_UINT64, KD_FLOAT(INFINITY));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/element/integers-hold-exactly-their-range",
                  test_integers_hold_exactly_their_range);
  g_test_add_func("/element/numbers-convert-as-in-c", test_numbers_convert_as_in_c);
  g_test_add_func("/element/what-is-no-number-is-refused", test_what_is_no_number_is_refused);
  return g_test_run();
}
