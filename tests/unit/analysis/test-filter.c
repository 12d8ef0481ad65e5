#include "../results/sample.h"
#include "analysis/filter.h"

/* A digit for each row, or the error. */
static char *apply(const char *expression, const KdRange *range) {
  static const Reading readings[] = {{3, 1}, {NAN, NAN}, {1, 5}, {2, 2}, {10, 9}};
  g_autoptr(KdRun) run = sample_run();
  g_autoptr(KdTable) table = table_of(run, readings, G_N_ELEMENTS(readings));
  g_autoptr(KdFilter) filter = kd_filter_new();
  filter->expression = g_strdup(expression);
  if (range)
    kd_filter_set_range(filter, *range);
  g_autoptr(GError) error = NULL;
  g_autoptr(GByteArray) passing = kd_filter_apply(filter, table, &error);
  GString *digits = g_string_new(error ? error->message : "");
  for (guint row = 0; passing && row < passing->len; row++)
    g_string_append_printf(digits, "%d", passing->data[row]);
  return g_string_free(digits, FALSE);
}

static void expect(const char *expression, const KdRange *range, const char *part) {
  g_autofree char *outcome = apply(expression, range);
  if (!strstr(outcome, part))
    g_test_fail_printf("“%s” gave “%s”, without “%s”", expression, outcome, part);
}

static void test_parameters_columns_and_status_have_names(void) {
  expect("time < 3", NULL, "00110");
  expect("energy_j > 1 and mode == 'row'", NULL, "00110");
  expect("status != 'correct'", NULL, "01000");
}

static void test_a_range_of_a_parameter_goes_by_level(void) {
  expect(NULL, &(KdRange){{KD_ROW_PARAMETER, 0}, 0, 1}, "10011");
  expect("time < 5", &(KdRange){{KD_ROW_PARAMETER, 0}, 0, 1}, "10010");
}

static void test_a_row_that_makes_it_fail_is_left_out(void) {
  expect("1 / (tile - 4) != 0", NULL, "01110");
}

static void test_a_hopeless_expression_is_an_error(void) {
  expect("tiel > 4", NULL, "tile");
  expect("tile / 0", NULL, "zero");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/filter/parameters-columns-and-status-have-names",
                  test_parameters_columns_and_status_have_names);
  g_test_add_func("/filter/a-range-of-a-parameter-goes-by-level",
                  test_a_range_of_a_parameter_goes_by_level);
  g_test_add_func("/filter/a-row-that-makes-it-fail-is-left-out",
                  test_a_row_that_makes_it_fail_is_left_out);
  g_test_add_func("/filter/a-hopeless-expression-is-an-error",
                  test_a_hopeless_expression_is_an_error);
  return g_test_run();
}
