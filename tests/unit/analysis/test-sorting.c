#include "../results/sample.h"
#include "analysis/sorting.h"

/* Both sorting all rows and placing them one by one must give `expected`. */
static void assert_order(KdRowField field, gboolean descending, const char *expected) {
  const double times[] = {3, NAN, 1, 3, 10};
  g_autoptr(KdRun) run = sample_run();
  g_autoptr(KdTable) table = kd_table_new(run->parameters);
  g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(guint));
  KdSorting sorting = {field, descending};
  for (guint row = 0; row < G_N_ELEMENTS(times); row++) {
    g_autoptr(KdResult) result = sample_result(row, times[row]);
    kd_table_append(table, result);
    g_array_prepend_val(sorted, row);
    g_array_insert_val(placed, kd_sorting_find_place(sorting, table, placed, row), row);
  }
  kd_sorting_apply(sorting, table, sorted);
  for (guint i = 0; i < G_N_ELEMENTS(times); i++) {
    g_assert_cmpuint(g_array_index(sorted, guint, i), ==, expected[i] - '0');
    g_assert_cmpuint(g_array_index(placed, guint, i), ==, expected[i] - '0');
  }
}

static void test_rows_without_a_time_come_last_either_way(void) {
  assert_order((KdRowField){KD_ROW_COLUMN, KD_COLUMN_TIME}, FALSE, "20341");
  assert_order((KdRowField){KD_ROW_COLUMN, KD_COLUMN_TIME}, TRUE, "40321");
}

static void test_parameters_go_by_value(void) {
  assert_order((KdRowField){KD_ROW_PARAMETER, 0}, FALSE, "30412");
  assert_order((KdRowField){KD_ROW_PARAMETER, 0}, TRUE, "21043");
  assert_order((KdRowField){KD_ROW_PARAMETER, 1}, FALSE, "40123");
}

static void test_failures_can_be_brought_to_the_top(void) {
  assert_order((KdRowField){KD_ROW_STATUS}, TRUE, "10234");
  assert_order((KdRowField){KD_ROW_REASON}, FALSE, "10234");
}

static void test_the_order_evaluated_can_be_reversed(void) {
  assert_order((KdRowField){KD_ROW_NUMBER}, TRUE, "43210");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sorting/rows-without-a-time-come-last-either-way",
                  test_rows_without_a_time_come_last_either_way);
  g_test_add_func("/sorting/parameters-go-by-value", test_parameters_go_by_value);
  g_test_add_func("/sorting/failures-can-be-brought-to-the-top",
                  test_failures_can_be_brought_to_the_top);
  g_test_add_func("/sorting/the-order-evaluated-can-be-reversed",
                  test_the_order_evaluated_can_be_reversed);
  return g_test_run();
}
