#include "base/text.h"

static void assert_takes(char *got, const char *expected) {
  g_assert_cmpstr(got, ==, expected);
  g_free(got);
}

static void doubles_are_spelt_as_python_does(void) {
  static const char *const spellings[] = {
      "1.0",   "0.1",    "-0.0",    "1e-05", "0.0001",
      "1e+16", "5e-324", "123.456", "100.0", "0.30000000000000004"};
  for (guint i = 0; i < G_N_ELEMENTS(spellings); i++)
    assert_takes(kd_text_from_double(g_ascii_strtod(spellings[i], NULL)), spellings[i]);
}

static void times_have_three_figures_and_a_unit(void) {
  assert_takes(kd_text_from_ms(1.8432), "1.84 ms");
  assert_takes(kd_text_from_ms(0.000412), "412 ns");
  assert_takes(kd_text_from_ms(999.7), "1.00 s");
  assert_takes(kd_text_from_seconds(184.2), "3 min 05 s");
}

static void only_near_words_are_suggested(void) {
  const char *const names[] = {"block_size_x", "block_size_y", "n", NULL};
  g_assert_cmpstr(kd_text_nearest("blok_size_y", names), ==, "block_size_y");
  g_assert_null(kd_text_nearest("tile", names));
  g_assert_null(kd_text_nearest("m", names));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/text/doubles", doubles_are_spelt_as_python_does);
  g_test_add_func("/text/times", times_have_three_figures_and_a_unit);
  g_test_add_func("/text/suggestions", only_near_words_are_suggested);
  return g_test_run();
}
