#include "sample.h"

static KdTable *make_table(const double *times, guint count) {
  g_autoptr(KdRun) run = sample_run();
  KdTable *table = kd_table_new(run->parameters);
  for (guint row = 0; row < count; row++) {
    g_autoptr(KdResult) result = sample_result(row, times[row]);
    g_assert_cmpuint(kd_table_append(table, result), ==, row);
  }
  return table;
}

static void test_wrong_result_is_never_fastest(void) {
  g_autoptr(KdTable) table = make_table((double[]){NAN}, 1);
  g_autoptr(KdResult) wrong = sample_result(1, 1);
  wrong->status = KD_STATUS_CORRECTNESS;
  kd_table_append(table, wrong);
  g_assert_cmpuint(kd_table_get_fastest(table), ==, KD_NO_ROW);
}

static void test_replacing_the_fastest_promotes_the_next(void) {
  g_autoptr(KdTable) table = make_table((double[]){5, 3, 2, 3}, 4);
  g_assert_cmpuint(kd_table_get_fastest(table), ==, 2);
  g_autoptr(KdResult) failure = sample_result(2, NAN);
  kd_table_replace(table, 2, failure);
  g_assert_cmpuint(kd_table_get_fastest(table), ==, 1);
  g_assert_cmpuint(kd_table_count_status(table, KD_STATUS_CORRECT), ==, 3);
  g_assert_cmpuint(kd_table_count_status(table, KD_STATUS_RUNTIME), ==, 1);
  g_assert_cmpstr(kd_table_get_message(table, 2), ==, "It crashed.");
}

static void test_late_figure_is_unknown_in_other_rows(void) {
  g_autoptr(KdTable) table = make_table((double[]){5}, 1);
  g_autoptr(KdResult) result = sample_result(1, 4);
  kd_figures_set(result->figures, "energy_j", 7);
  kd_figures_set(result->figures, "time_ms", 0.001);
  kd_table_append(table, result);
  g_assert_cmpint(kd_table_find_column(table, "energy_j"), ==, KD_COLUMN_FIGURES);
  g_assert_cmpint(kd_table_find_column(table, "power_w"), ==, -1);
  g_assert_true(isnan(kd_table_get_column(table, KD_COLUMN_FIGURES)[0]));
  g_assert_cmpfloat(kd_table_get_column(table, KD_COLUMN_FIGURES)[1], ==, 7);
  g_assert_cmpfloat(kd_table_get_column(table, KD_COLUMN_TIME)[1], ==, 4);
}

static void test_copies_outlive_their_originals(void) {
  KdTable *table = make_table((double[]){NAN, 2}, 2);
  KdResult *original = sample_result(6, 1);
  kd_figures_set(original->figures, "energy_j", 7);
  g_autoptr(KdResult) result = kd_result_copy(original);
  kd_result_free(original);
  kd_table_append(table, result);
  g_autoptr(KdTable) copy = kd_table_copy(table);
  kd_table_free(table);
  g_assert_cmpstr(kd_table_get_message(copy, 0), ==, "It crashed.");
  g_assert_cmpuint(kd_table_get_fastest(copy), ==, 2);
  g_assert_cmpuint(kd_table_get_choices(copy, 2)[0], ==, 2);
  g_assert_cmpuint(kd_table_get_choices(copy, 2)[1], ==, 1);
  g_assert_cmpfloat(kd_table_get_column(copy, kd_table_find_column(copy, "energy_j"))[2], ==, 7);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/table/wrong-result-is-never-fastest", test_wrong_result_is_never_fastest);
  g_test_add_func("/table/replacing-the-fastest-promotes-the-next",
                  test_replacing_the_fastest_promotes_the_next);
  g_test_add_func("/table/late-figure-is-unknown-in-other-rows",
                  test_late_figure_is_unknown_in_other_rows);
  g_test_add_func("/table/copies-outlive-their-originals", test_copies_outlive_their_originals);
  return g_test_run();
}
