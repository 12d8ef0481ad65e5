#include "sample.h"

static KdRun *load_latest(KdStore *store) {
  g_autoptr(GError) error = NULL;
  KdRun *run = kd_store_load_latest_run(store, &error);
  g_assert_no_error(error);
  return run;
}

static KdResult *find(KdStore *store, const KdRun *run, KdChoice first, KdChoice second) {
  KdResult *result;
  g_assert_true(kd_store_find_result(store, run, (KdChoice[]){first, second}, &result, NULL));
  return result;
}

static void write_whole_run(const char *path) {
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = sample_run();
  run->seed = G_MAXUINT32;
  run->is_replayed = TRUE;
  add_metric(run, "tiles/ms", "tile / time");
  kd_goal_choose(run->goal, "tiles/ms", NULL);
  run->strategy = g_strdup("'); DROP TABLE runs; --");
  ((KdParameter *)run->parameters->pdata[0])->default_choice = 1;
  g_assert_true(kd_store_begin_run(store, run, "{\"é\": 1}", NULL));
  g_autoptr(GBytes) source = g_bytes_new_static("a\0b", 3);
  g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
  g_assert_true(kd_store_add_source(store, run, "matmul.c", source, NULL));
  g_assert_true(kd_store_add_source(store, run, "empty.h", empty, NULL));

  KdResult *result = sample_result(6, 0.1 + 0.7);
  result->timestamp = 1234567;
  result->output = g_strdup("junk \xff");
  result->compile_log = g_strdup("a warning");
  kd_figures_set(result->figures, "energy_j", 0.25);
  g_array_append_vals(result->power_trace, (double[]){0, 30, 0.1, 35}, 4);
  g_array_append_vals(result->throttled, (double[]){2}, 1);
  put(store, run, 0, result);
  put(store, run, 1, sample_result(1, NAN));

  KdFinalist *finalist = add_finalist(run, 0, 0.75);
  finalist->is_baseline = TRUE;
  g_array_append_vals(finalist->samples_ms, (double[]){0.5, 1}, 2);
  kd_figures_set(finalist->figures, "power_w", 40);
  g_array_append_vals(finalist->power_trace, (double[]){0, 40}, 2);
  run->state = KD_RUN_FINISHED;
  run->ended = 99;
  g_assert_true(kd_store_end_run(store, run, NULL));
}

static void assert_snapshot(KdStore *store, const KdRun *run) {
  g_autofree char *project = NULL;
  g_assert_true(kd_store_load_project_text(store, run, &project, NULL));
  g_assert_cmpstr(project, ==, "{\"é\": 1}");
  g_autoptr(GPtrArray) sources = kd_store_load_sources(store, run, NULL);
  g_assert_cmpuint(sources->len, ==, 2);
  const KdStoredSource *source = sources->pdata[0];
  g_assert_cmpstr(source->name, ==, "matmul.c");
  g_assert_cmpmem(g_bytes_get_data(source->contents, NULL), g_bytes_get_size(source->contents),
                  "a\0b", 3);
}

static void assert_results(KdStore *store, const KdRun *run) {
  g_autoptr(KdResult) result = kd_store_load_result(store, run, 0, NULL);
  g_assert_cmpuint(result->choices[0], ==, 2);
  g_assert_cmpint(result->timestamp, ==, 1234567);
  g_assert_cmpfloat(result->time_ms.median, ==, 0.1 + 0.7);
  g_assert_cmpfloat(g_array_index(result->samples_ms, double, 1), ==, 0.1 + 0.7);
  g_assert_cmpstr(result->output, ==, "junk �");
  g_assert_cmpstr(result->compile_log, ==, "a warning");
  g_assert_cmpfloat(kd_figures_get(result->figures, "energy_j"), ==, 0.25);
  g_assert_cmpfloat(g_array_index(result->power_trace, double, 3), ==, 35);
  g_assert_cmpfloat(g_array_index(result->throttled, double, 0), ==, 2);
  g_assert_cmpfloat(kd_figures_get(result->figures, "tiles/ms"), ==, 16 / (0.1 + 0.7));
  g_autoptr(KdResult) found = find(store, run, 2, 1);
  g_assert_true(isnan(kd_figures_get(found->figures, "tiles/ms")));
  g_assert_cmpint(found->id, ==, result->id);

  g_autoptr(KdTable) table = kd_store_load_table(store, run, NULL);
  g_assert_cmpint(kd_table_get_status(table, 1), ==, KD_STATUS_RUNTIME);
  g_assert_cmpstr(kd_table_get_message(table, 1), ==, "It crashed.");
  g_assert_true(isnan(kd_table_get_column(table, KD_COLUMN_TIME)[1]));
  g_assert_true(isnan(kd_table_get_column(table, KD_COLUMN_FIGURES)[1]));
}

static void assert_whole_run(const char *path) {
  g_autoptr(KdStore) store = open_store(path, KD_STORE_READ);
  g_autoptr(KdRun) run = load_latest(store);
  g_assert_cmpint(run->state, ==, KD_RUN_FINISHED);
  g_assert_cmpint(run->ended, ==, 99);
  g_assert_cmpint(run->language, ==, KD_LANGUAGE_C);
  g_assert_cmpuint(run->seed, ==, G_MAXUINT32);
  g_assert_cmpstr(run->strategy, ==, "'); DROP TABLE runs; --");
  g_assert_cmpstr(run->device->name, ==, "Test CPU");
  g_assert_true(run->checked && run->is_replayed && run->goal->maximise);
  g_assert_cmpstr(run->goal->objective, ==, "tiles/ms");
  g_assert_cmpuint(kd_parameters_get(run->parameters, 0)->default_choice, ==, 1);
  g_assert_cmpuint(kd_parameters_get(run->parameters, 1)->default_choice, ==, KD_NO_CHOICE);
  const KdFinalist *finalist = run->finalists->pdata[0];
  g_assert_true(finalist->is_baseline && !finalist->ties);
  g_assert_cmpfloat(finalist->time_ms.high, ==, 1);
  g_assert_cmpuint(finalist->samples_ms->len, ==, 2);
  g_assert_cmpfloat(kd_figures_get(finalist->figures, "power_w"), ==, 40);
  g_assert_cmpfloat(kd_figures_get(finalist->figures, "tiles/ms"), ==, 16 / 0.75);
  g_assert_cmpuint(finalist->power_trace->len, ==, 2);
  assert_snapshot(store, run);
  assert_results(store, run);
}

static void test_whole_run_round_trips(void) {
  g_autofree char *path = scratch_path("file:mes résultats?%20#.kdyno");
  write_whole_run(path);
  g_assert_true(g_file_test(path, G_FILE_TEST_IS_REGULAR));
  assert_whole_run(path);
  g_assert_cmpuint(count_files(scratch_folder()), ==, 1);
}

/* The fixture is what write_whole_run() wrote in format 1. Never write it again. */
static void test_format_1_opens(void) {
  assert_whole_run(g_test_get_filename(G_TEST_DIST, "unit/results/fixtures/format-1.kdyno", NULL));
}

static void test_values_keep_their_kind(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = sample_run();
  KdValue values[] = {KD_BOOL(1),
                      KD_FLOAT(2),
                      KD_FLOAT(-0.0),
                      KD_FLOAT(5e-324),
                      KD_FLOAT(-INFINITY),
                      KD_INT(G_MAXUINT64),
                      KD_INT(-((KdInt)1 << 100)),
                      kd_value_new_string("3"),
                      kd_value_new_string(""),
                      {0}};
  add_parameter(run, "any", values, G_N_ELEMENTS(values));
  KdParameter *written = run->parameters->pdata[2];
  for (int number = 10; number < 300; number++)
    kd_parameter_add(written, &KD_INT(number));
  put(store, begin(store, run), 0, kd_result_new((KdChoice[]){0, 0, 299}, 3));

  g_autoptr(KdRun) loaded = load_latest(store);
  for (KdChoice choice = 0; choice < written->values->len; choice++) {
    g_autofree char *before = kd_value_to_repr(kd_parameter_value(written, choice));
    g_autofree char *after =
        kd_value_to_repr(kd_parameter_value(loaded->parameters->pdata[2], choice));
    g_assert_cmpstr(after, ==, before);
  }
  g_autoptr(KdTable) table = kd_store_load_table(store, loaded, NULL);
  g_assert_cmpuint(kd_table_get_choices(table, 0)[2], ==, 299);
}

static void test_reuse_goes_by_value_and_fingerprint(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) first = begin(store, sample_run());
  put(store, first, 0, sample_result(0, 4));
  put(store, first, 1, sample_result(1, 8));

  g_autoptr(KdRun) second = sample_run();
  g_ptr_array_remove_index(second->parameters, 0);
  add_parameter(second, "tile", (KdValue[]){KD_FLOAT(4), KD_INT(5), KD_INT(8)}, 3);
  begin(store, second);
  g_assert_null(find(store, second, 0, 0));
  g_assert_null(find(store, second, 0, 1));
  KdResult *reused = find(store, second, 0, 2);
  gint64 id = reused->id;
  g_assert_cmpfloat(reused->time_ms.median, ==, 8);
  put(store, second, 0, reused);
  g_autoptr(KdTable) table = kd_store_load_table(store, second, NULL);
  g_assert_true(kd_table_is_reused(table, 0));
  g_assert_cmpint(kd_table_get_id(table, 0), ==, id);
  g_assert_cmpuint(kd_table_get_choices(table, 0)[1], ==, 2);

  second->fingerprint[0] = 'F';
  g_assert_null(find(store, second, 0, 2));
}

static void test_later_failure_replaces_a_result(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  put(store, run, 0, sample_result(0, 4));
  put(store, run, 0, sample_result(0, NAN));
  g_assert_cmpuint(count_rows(store, run), ==, 1);
  g_autoptr(KdResult) found = find(store, run, 0, 0);
  g_assert_cmpint(found->status, ==, KD_STATUS_RUNTIME);
}

static void test_latest_run_has_results(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) first = begin(store, sample_run());
  g_autoptr(KdRun) empty = begin(store, sample_run());
  GError *error = NULL;
  g_assert_null(kd_store_load_latest_run(store, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*no results*");
  put(store, first, 0, sample_result(0, 4));
  g_autoptr(KdRun) latest = load_latest(store);
  g_assert_cmpint(latest->id, ==, first->id);
  g_autoptr(GPtrArray) runs = kd_store_list_runs(store, NULL);
  g_assert_cmpint(((KdRun *)runs->pdata[1])->id, ==, empty->id);
}

static void test_first_value_is_remembered(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autofree char *first = kd_store_remember(store, "digest", "a", NULL);
  g_autofree char *second = kd_store_remember(store, "digest", "b", NULL);
  g_assert_cmpstr(first, ==, "a");
  g_assert_cmpstr(second, ==, "a");
}

static void test_batch_is_all_or_nothing(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  for (int ends = 0; ends <= 1; ends++) {
    g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
    kd_store_begin_batch(store);
    g_autoptr(KdRun) run = begin(store, sample_run());
    for (guint row = 0; row < 100; row++)
      put(store, run, row, sample_result(row, 1));
    g_assert_true(!ends || kd_store_end_batch(store, NULL));
  }
  g_autoptr(KdStore) store = open_store(path, KD_STORE_READ);
  g_autoptr(GPtrArray) runs = kd_store_list_runs(store, NULL);
  g_assert_cmpuint(runs->len, ==, 1);
  g_assert_cmpuint(count_rows(store, runs->pdata[0]), ==, 100);
}

static void test_too_many_figure_names_are_refused(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  g_autoptr(KdResult) result = sample_result(0, 1);
  for (guint i = 0; i <= 4096; i++) {
    KdFigure *figure = kd_figure_new();
    figure->name = g_strdup_printf("figure%u", i);
    g_ptr_array_add(result->figures, figure);
  }
  GError *error = NULL;
  g_assert_false(kd_store_put_result(store, run, 0, result, &error));
  assert_failure(&error, KD_ERROR_OUTPUT, "*no room*");
  g_ptr_array_remove_index(result->figures, 0);
  g_assert_true(kd_store_put_result(store, run, 0, result, NULL));
  g_autoptr(KdTable) table = kd_store_load_table(store, run, NULL);
  g_assert_cmpstr(kd_table_get_column_name(table, KD_COLUMN_FIGURES), ==, "figure1");
}

static void test_times_and_timeouts_hold_only_at_their_pace(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  const KdStatus statuses[] = {KD_STATUS_CORRECT, KD_STATUS_TIMEOUT, KD_STATUS_COMPILE};
  for (guint row = 0; row < G_N_ELEMENTS(statuses); row++) {
    KdResult *result = sample_result(row, 1);
    result->status = statuses[row];
    put(store, run, row, result);
  }
  for (run->pace = 0; run->pace < 2; run->pace++)
    for (guint row = 0; row < G_N_ELEMENTS(statuses); row++) {
      g_autoptr(KdResult) found = find(store, run, row, 0);
      g_assert_cmpint(found != NULL, ==, run->pace == 0 || statuses[row] == KD_STATUS_COMPILE);
    }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/store/whole-run-round-trips", test_whole_run_round_trips);
  g_test_add_func("/store/format-1-opens", test_format_1_opens);
  g_test_add_func("/store/values-keep-their-kind", test_values_keep_their_kind);
  g_test_add_func("/store/reuse-goes-by-value-and-fingerprint",
                  test_reuse_goes_by_value_and_fingerprint);
  g_test_add_func("/store/later-failure-replaces-a-result", test_later_failure_replaces_a_result);
  g_test_add_func("/store/latest-run-has-results", test_latest_run_has_results);
  g_test_add_func("/store/first-value-is-remembered", test_first_value_is_remembered);
  g_test_add_func("/store/batch-is-all-or-nothing", test_batch_is_all_or_nothing);
  g_test_add_func("/store/too-many-figure-names-are-refused",
                  test_too_many_figure_names_are_refused);
  g_test_add_func("/store/times-and-timeouts-hold-only-at-their-pace",
                  test_times_and_timeouts_hold_only_at_their_pace);
  return g_test_run();
}
