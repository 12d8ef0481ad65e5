#include "results/winner.h"
#include "sample.h"

static void assert_best(const KdRun *run, const double *times, guint count, const char *expected) {
  g_autoptr(KdTable) table = kd_table_new(run->parameters);
  for (guint row = 0; row < count; row++) {
    g_autoptr(KdResult) result = sample_result(row, times[row]);
    kd_figures_set(result->figures, "registers", 32);
    kd_figures_set(result->figures, "energy_j", 9);
    kd_table_append(table, result);
  }
  g_autoptr(KdRun) copy = kd_run_copy(run);
  g_autoptr(cJSON) json = kd_winner_to_json(copy, table);
  g_autofree char *text = kd_json_print(json, FALSE);
  g_assert_cmpstr(g_strdelimit(text, "\"", '\''), ==, expected);
}

static const char fastest[] = "{'configuration':{'tile':8,'mode':'row'},'time_ms':2,"
                              "'time_low_ms':1.5,'time_high_ms':2.5,'ties':[],'checked':true,"
                              "'registers':32,'energy_j':9}";

static void test_is_null_if_nothing_worked(void) {
  g_autoptr(KdRun) run = sample_run();
  assert_best(run, (double[]){NAN}, 1, "null");
}

static void test_is_the_fastest_before_the_finals(void) {
  g_autoptr(KdRun) run = sample_run();
  assert_best(run, (double[]){8, 2, NAN}, 3, fastest);
}

static void test_finals_overrule_the_search(void) {
  g_autoptr(KdRun) run = sample_run();
  kd_figures_set(add_finalist(run, 2, 3)->figures, "energy_j", 6);
  add_finalist(run, 1, 3.1)->ties = TRUE;
  add_finalist(run, 0, 7.5)->is_baseline = TRUE;
  assert_best(run, (double[]){8, 2, 4}, 3,
              "{'configuration':{'tile':16,'mode':'row'},'time_ms':3,'time_low_ms':2.75,"
              "'time_high_ms':3.25,'speedup':2.5,'ties':[{'tile':8,'mode':'row'}],'checked':true,"
              "'energy_j':6,'registers':32}");
}

static void test_is_never_a_failed_or_absent_row(void) {
  g_autoptr(KdRun) run = sample_run();
  add_finalist(run, 2, 1);
  assert_best(run, (double[]){8, 2, NAN}, 3, fastest);
  assert_best(run, (double[]){8, 2}, 2, fastest);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/winner/is-null-if-nothing-worked", test_is_null_if_nothing_worked);
  g_test_add_func("/winner/is-the-fastest-before-the-finals",
                  test_is_the_fastest_before_the_finals);
  g_test_add_func("/winner/finals-overrule-the-search", test_finals_overrule_the_search);
  g_test_add_func("/winner/is-never-a-failed-or-absent-row", test_is_never_a_failed_or_absent_row);
  return g_test_run();
}
