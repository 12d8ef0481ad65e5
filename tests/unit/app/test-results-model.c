#include "../results/sample.h"
#include "app/compare/curves.h"
#include "app/compare/run-pair.h"
#include "app/results/row-list.h"
#include "app/results/wording.h"

/* The first row fails, and each later one is faster than the one before. */
static char *store_run(const char *name, guint count) {
  char *path = scratch_path(name);
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = sample_run();
  run->checked = FALSE;
  begin(store, run);
  for (guint row = 0; row < count; row++)
    put(store, run, row, sample_result(row, row == 0 ? NAN : (double)(count - row)));
  return path;
}

static void load(KdResultsModel *model, const char *path) {
  kd_results_model_load(model, path);
  while (kd_results_model_is_waiting(model))
    g_main_context_iteration(NULL, TRUE);
}

static void test_no_file_and_no_rows_are_no_error(void) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autofree char *missing = scratch_path("missing.kdyno");
  g_autofree char *empty = store_run("empty.kdyno", 0);
  const char *paths[] = {NULL, missing, empty};
  for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
    load(model, paths[i]);
    g_assert_null(kd_results_model_get_run(model));
    g_assert_null(kd_results_model_get_error(model));
  }
}

static void test_another_kind_of_file_is_an_error(void) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autofree char *path = scratch_path("letter.kdyno");
  g_assert_true(g_file_set_contents(path, "This is a letter, and no database at all.", -1, NULL));
  load(model, path);
  g_assert_nonnull(strstr(kd_results_model_get_error(model)->message, "letter.kdyno"));
}

static void test_the_last_file_asked_for_is_shown(void) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autofree char *first = store_run("first.kdyno", 2);
  g_autofree char *second = store_run("second.kdyno", 4);
  kd_results_model_load(model, first);
  load(model, second);
  g_assert_cmpuint(kd_results_model_get_n_rows(model), ==, 4);
  g_assert_cmpuint(kd_results_model_get_winner(model)->row, ==, 3);
}

static void test_an_unranked_unchecked_run_says_so(void) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autofree char *path = store_run("run.kdyno", 3);
  load(model, path);
  g_autofree char *progress = kd_word_progress(model);
  g_assert_cmpstr(progress, ==, "Unfinished · 3 configurations · Test CPU");
  g_assert_cmpstr(kd_word_standing(model, 1), ==, "Not checked");
  g_assert_cmpstr(kd_word_standing(model, 2), ==, "Best so far");
}

static void test_a_ranked_run_gives_its_speed_up_and_ties(void) {
  g_autofree char *path = store_run("run.kdyno", 4);
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = kd_store_load_latest_run(store, NULL);
  run->state = KD_RUN_FINISHED;
  add_racer(run, 2, 1);
  add_racer(run, 3, 1.1)->ties = TRUE;
  add_racer(run, 1, 3)->is_baseline = TRUE;
  g_assert_true(kd_store_end_run(store, run, NULL));

  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  load(model, path);
  g_autofree char *verdict = kd_word_verdict(model);
  g_assert_cmpstr(verdict, ==, "3.0× as fast as the default · Ties with 1 other");
  g_assert_cmpstr(kd_word_standing(model, 1), ==, "Default");
  g_assert_cmpstr(kd_word_standing(model, 2), ==, "Winner");
  g_assert_cmpstr(kd_word_standing(model, 3), ==, "Tie");
}

static void refresh_until_failed(KdResultsModel *model, guint row) {
  kd_results_model_refresh(model);
  while (kd_table_get_status(kd_results_model_get_table(model), row) == KD_STATUS_CORRECT)
    g_main_context_iteration(NULL, TRUE);
}

/* Views know columns by their positions, so they must start afresh when one goes. */
static void test_a_refresh_keeps_the_selection_unless_a_column_goes(void) {
  g_autofree char *path = store_run("run.kdyno", 4);
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = kd_store_load_latest_run(store, NULL);
  KdResult *throttled = sample_result(4, 9);
  kd_figures_set(throttled->figures, KD_FIGURE_THROTTLED, 2);
  put(store, run, 4, throttled);
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  load(model, path);
  kd_results_model_select(model, 1);

  put(store, run, 3, sample_result(3, NAN));
  refresh_until_failed(model, 3);
  g_assert_cmpuint(kd_results_model_get_winner(model)->row, ==, 2);
  g_assert_cmpuint(kd_results_model_get_selected(model), ==, 1);
  put(store, run, 4, sample_result(4, NAN));
  refresh_until_failed(model, 4);
  g_assert_cmpuint(kd_results_model_get_selected(model), ==, KD_NO_ROW);
}

static void test_a_tip_names_each_plotted_column_once(void) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autofree char *path = store_run("run.kdyno", 3);
  load(model, path);
  KdRowField compile = {KD_ROW_COLUMN, KD_COLUMN_COMPILE};
  g_autofree char *tip = kd_word_tip(model, 1, (KdRowField[]){compile, KD_TIME_FIELD, compile}, 3);
  g_assert_cmpstr(tip, ==,
                  "#2 · Not checked · 2.00 ms ±25% · Compile Time 30.0 ms\ntile=8, mode=row");
}

static void test_an_interval_is_rounded_outwards(void) {
  g_autofree char *wide = kd_word_time((KdSummary){2, 1.99, 2.042});
  g_autofree char *narrow = kd_word_time((KdSummary){2, 1.9999, 2});
  g_assert_cmpstr(wide, ==, "2.00 ms ±3%");
  g_assert_cmpstr(narrow, ==, "2.00 ms ±0.1%");
}

static void assert_selection_survives_sorting(guint count) {
  g_autoptr(KdResultsModel) model = g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
  g_autoptr(KdRowList) list = kd_row_list_new(model);
  g_autofree char *path = store_run("run.kdyno", count);
  load(model, path);
  while (kd_row_list_get_row(list, 0) != count - 1)
    g_main_context_iteration(NULL, TRUE);
  gtk_selection_model_select_item(GTK_SELECTION_MODEL(list), 0, TRUE);
  g_assert_cmpuint(kd_results_model_get_selected(model), ==, count - 1);

  kd_row_list_set_order(list, (KdSorting){{KD_ROW_PARAMETER, 0}});
  kd_row_list_set_order(list, (KdSorting){{KD_ROW_NUMBER}});
  while (kd_row_list_get_row(list, 0) != 0)
    g_main_context_iteration(NULL, TRUE);
  g_assert_false(gtk_selection_model_is_selected(GTK_SELECTION_MODEL(list), 0));
  g_assert_true(gtk_selection_model_is_selected(GTK_SELECTION_MODEL(list), count - 1));

  load(model, NULL);
  g_assert_cmpuint(g_list_model_get_n_items(G_LIST_MODEL(list)), ==, 0);
  g_assert_cmpuint(kd_results_model_get_selected(model), ==, KD_NO_ROW);
}

static void test_the_selection_survives_sorting(void) {
  assert_selection_survives_sorting(4);
}

static void test_the_selection_survives_sorting_on_a_worker(void) {
  assert_selection_survives_sorting(KD_MOST_ROWS_DONE_AT_ONCE + 1);
}

static void keep_result(GObject *source, GAsyncResult *result, gpointer kept) {
  *(GAsyncResult **)kept = g_object_ref(result);
}

static GAsyncResult *await(GAsyncResult **result) {
  while (!*result)
    g_main_context_iteration(NULL, TRUE);
  return *result;
}

static void test_a_wrong_result_is_never_the_best_time(void) {
  g_autofree char *path = store_run("run.kdyno", 4);
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = kd_store_load_latest_run(store, NULL);
  KdResult *wrong = sample_result(4, 0.75);
  wrong->status = KD_STATUS_CORRECTNESS;
  put(store, run, 4, wrong);

  g_autoptr(GAsyncResult) listed = NULL;
  kd_run_list_read_async(path, path, NULL, keep_result, &listed);
  g_autoptr(KdRunList) list = kd_run_list_read_finish(await(&listed), NULL);
  g_autoptr(GAsyncResult) loaded = NULL;
  kd_run_pair_load_async(list->runs->pdata[0], NULL, NULL, keep_result, &loaded);
  g_autoptr(KdRunPair) pair = kd_run_pair_load_finish(await(&loaded), NULL);
  const GArray *best = ((const KdCurve *)pair->curves->pdata[0])->y;
  g_assert_cmpfloat(g_array_index(best, double, best->len - 1), ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/results-model/no-file-and-no-rows-are-no-error",
                  test_no_file_and_no_rows_are_no_error);
  g_test_add_func("/results-model/another-kind-of-file-is-an-error",
                  test_another_kind_of_file_is_an_error);
  g_test_add_func("/results-model/the-last-file-asked-for-is-shown",
                  test_the_last_file_asked_for_is_shown);
  g_test_add_func("/results-model/an-unranked-unchecked-run-says-so",
                  test_an_unranked_unchecked_run_says_so);
  g_test_add_func("/results-model/an-interval-is-rounded-outwards",
                  test_an_interval_is_rounded_outwards);
  g_test_add_func("/results-model/the-selection-survives-sorting",
                  test_the_selection_survives_sorting);
  g_test_add_func("/results-model/the-selection-survives-sorting-on-a-worker",
                  test_the_selection_survives_sorting_on_a_worker);
  g_test_add_func("/results-model/a-ranked-run-gives-its-speed-up-and-ties",
                  test_a_ranked_run_gives_its_speed_up_and_ties);
  g_test_add_func("/results-model/a-refresh-keeps-the-selection-unless-a-column-goes",
                  test_a_refresh_keeps_the_selection_unless_a_column_goes);
  g_test_add_func("/results-model/a-tip-names-each-plotted-column-once",
                  test_a_tip_names_each_plotted_column_once);
  g_test_add_func("/results-model/a-wrong-result-is-never-the-best-time",
                  test_a_wrong_result_is_never_the_best_time);
  return g_test_run();
}
