#include <math.h>

#include "runner/backends/backend.h"
#include "runner/worker/check/compare.h"

static const KdArgument floats = {"out", KD_ELEMENT_FLOAT, .absolute_tolerance = 0.01,
                                  .relative_tolerance = 0.001};

static void assert_wrong(gboolean passed, GError **error, const char *message) {
  g_assert_false(passed);
  g_assert_error(*error, KD_FAULT, KD_STATUS_CORRECTNESS);
  g_assert_cmpstr((*error)->message, ==, message);
  g_clear_error(error);
}

static gboolean compare(const KdArgument *argument, const void *got, const void *expected,
                        KdElement expected_element, gsize count, GError **error) {
  return kd_compare_output(&(KdComparand){argument,
                                          &(KdArray){argument->element, count, (guint8 *)got},
                                          &(KdArray){expected_element, count, (guint8 *)expected}},
                           error);
}

static gboolean compare_input(const KdArgument *argument, const float *got, const float *pristine,
                              gsize count, GError **error) {
  g_autoptr(KdArray) after = kd_array_wrap(KD_ELEMENT_FLOAT, g_bytes_new(got, count * sizeof *got));
  g_autoptr(KdArray) before =
      kd_array_wrap(KD_ELEMENT_FLOAT, g_bytes_new(pristine, count * sizeof *got));
  return kd_compare_input(argument, after, before, error);
}

static gboolean passes(float got, double expected) {
  return compare(&floats, &got, &expected, KD_ELEMENT_DOUBLE, 1, NULL);
}

static void test_tolerances_add_up(void) {
  g_assert_true(passes(0.009F, 0));
  g_assert_false(passes(0.011F, 0));
  g_assert_true(passes(-1001.005F, -1000));
  g_assert_false(passes(-1001.02F, -1000));
}

static void test_nan_and_infinity_match_only_themselves(void) {
  const float values[] = {1, NAN, INFINITY, -INFINITY};
  for (guint got = 0; got < G_N_ELEMENTS(values); got++)
    for (guint expected = 0; expected < G_N_ELEMENTS(values); expected++)
      g_assert_cmpint(passes(values[got], values[expected]), ==, got == expected);
}

static void test_message_has_first_index_and_count(void) {
  GError *error = NULL;
  assert_wrong(compare(&floats, (float[]){1, 2.5F, 3, NAN}, (float[]){1, 2, 3, 4}, KD_ELEMENT_FLOAT,
                       4, &error),
               &error, "out[1]: expected 2, got 2.5; 2 of 4 elements are wrong.");
}

static void test_integers_are_exact(void) {
  KdArgument argument = {"n", KD_ELEMENT_UINT64, .absolute_tolerance = 5};
  guint64 got = G_MAXUINT64;
  GError *error = NULL;
  assert_wrong(compare(&argument, &got, &(guint64){got - 1}, KD_ELEMENT_UINT64, 1, &error), &error,
               "n[0]: expected 18446744073709551614, got 18446744073709551615; 1 of 1 elements is "
               "wrong.");
  g_assert_false(compare(&argument, &got, &(gint64){-1}, KD_ELEMENT_INT64, 1, NULL));
  g_assert_true(compare(&argument, &(guint64){9}, &(gint8){9}, KD_ELEMENT_INT8, 1, NULL));
}

static void test_summed_tolerance_is_for_the_whole_array(void) {
  KdArgument argument = {"out", KD_ELEMENT_FLOAT, .absolute_tolerance = 1,
                         .summed_tolerance = TRUE};
  const float got[] = {0.5F, -0.5F, 0.5F};
  const float zeros[3] = {0};
  g_assert_true(compare(&argument, got, zeros, KD_ELEMENT_FLOAT, 2, NULL));
  g_assert_false(compare(&argument, got, zeros, KD_ELEMENT_FLOAT, 3, NULL));
  g_assert_false(compare(&argument, &(float){NAN}, zeros, KD_ELEMENT_FLOAT, 1, NULL));
}

static void test_inputs_have_no_tolerance(void) {
  const float pristine[] = {NAN, 0};
  g_assert_true(compare_input(&floats, pristine, pristine, 2, NULL));
  GError *error = NULL;
  assert_wrong(compare_input(&floats, (float[]){NAN, -0.0F}, pristine, 2, &error), &error,
               "The kernel changed the read-only input out[1] from 0 to -0; 1 of 2 elements was "
               "changed.");
}

static void test_every_guard_byte_is_watched(void) {
  const KdLayout layout = {
      .start = 8, .end = 20, .total = 32, .guard = {{0xA5, 0xA5, 0xA5, 0xA5}, 4}};
  guint8 buffer[32];
  for (gsize at = 0; at < sizeof buffer; at++) {
    memset(buffer, layout.guard.bytes[0], sizeof buffer);
    buffer[at] = 0;
    g_assert_cmpint(kd_compare_guards(&floats, &layout, buffer, buffer + layout.end, NULL), ==,
                    at >= 8 && at < 20);
  }
  GError *error = NULL;
  assert_wrong(kd_compare_guards(&floats, &layout, buffer, buffer + layout.end, &error), &error,
               "The kernel wrote to out[5], past the end of the array, whose size is 3.");
  buffer[31] = layout.guard.bytes[0];
  buffer[4] = 0;
  assert_wrong(kd_compare_guards(&floats, &layout, buffer, buffer + layout.end, &error), &error,
               "The kernel wrote to out[-1], before the start of the array.");
}

static void test_complex_numbers_are_compared_whole(void) {
  KdArgument argument = {"z", KD_ELEMENT_FLOAT, .relative_tolerance = 0.01, .lanes = 2,
                         .is_complex = TRUE};
  GError *error = NULL;
  assert_wrong(compare(&argument, (float[]){100, 0.5F, 1, -2, NAN, 5},
                       (float[]){100, 0, 1, 2, NAN, 0}, KD_ELEMENT_FLOAT, 6, &error),
               &error, "z[1]: expected 1+2j, got 1-2j; 2 of 3 elements are wrong.");
}

static void test_message_names_the_lane(void) {
  KdArgument argument = {"v", KD_ELEMENT_UINT8, .lanes = 2};
  GError *error = NULL;
  assert_wrong(compare(&argument, "aaab", "aaaa", KD_ELEMENT_UINT8, 4, &error), &error,
               "v[1].y: expected 97, got 98; 1 of 4 elements is wrong.");
  argument.element = KD_ELEMENT_BYTE;
  assert_wrong(compare(&argument, "aaab", "aaaa", KD_ELEMENT_BYTE, 4, &error), &error,
               "v[1] (byte 1): expected 97, got 98; 1 of 4 elements is wrong.");
}

/* Large arrays are compared in parts. */
static void test_summed_tolerance_spans_a_large_array(void) {
  enum { COUNT = 1 << 19 };
  KdArgument argument = {"out", KD_ELEMENT_FLOAT, .absolute_tolerance = 1,
                         .summed_tolerance = TRUE};
  g_autofree float *got = g_new0(float, COUNT);
  g_autofree float *zeros = g_new0(float, COUNT);
  got[0] = 0.75F;
  g_assert_true(compare(&argument, got, zeros, KD_ELEMENT_FLOAT, COUNT, NULL));
  got[COUNT - 1] = 0.75F;
  g_assert_false(compare(&argument, got, zeros, KD_ELEMENT_FLOAT, COUNT, NULL));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/compare/tolerances-add-up", test_tolerances_add_up);
  g_test_add_func("/compare/nan-and-infinity-match-only-themselves",
                  test_nan_and_infinity_match_only_themselves);
  g_test_add_func("/compare/message-has-first-index-and-count",
                  test_message_has_first_index_and_count);
  g_test_add_func("/compare/integers-are-exact", test_integers_are_exact);
  g_test_add_func("/compare/summed-tolerance-is-for-the-whole-array",
                  test_summed_tolerance_is_for_the_whole_array);
  g_test_add_func("/compare/inputs-have-no-tolerance", test_inputs_have_no_tolerance);
  g_test_add_func("/compare/every-guard-byte-is-watched", test_every_guard_byte_is_watched);
  g_test_add_func("/compare/complex-numbers-are-compared-whole",
                  test_complex_numbers_are_compared_whole);
  g_test_add_func("/compare/message-names-the-lane", test_message_names_the_lane);
  g_test_add_func("/compare/summed-tolerance-spans-a-large-array",
                  test_summed_tolerance_spans_a_large_array);
  return g_test_run();
}
