#include "../results/sample.h"
#include "formats/import.h"

static const char cache[] = "{\"tune_params_keys\": [\"x\"], \"tune_params\": {\"x\": [1, 2, 3]},\n"
                            "\"cache\": {\n"
                            "\"1\": {\"x\": 1, \"time\": 3.5, \"times\": [3, 4]},\n"
                            "\"2\": {\"x\": 2, \"time\": 2, \"note\": \"a \\\"}\\\" b\"},\n"
                            "\"3\": {\"x\": 3, \"time\": NaN}}\n}";

static char *path;

static void save(const char *text, gssize length) {
  g_remove(path);
  g_assert_true(g_file_set_contents(path, text, length, NULL));
}

static void test_any_cut_keeps_whole_entries(void) {
  const char *ends[] = {strstr(cache, "4]}") + 3, strstr(cache, "b\"}") + 3,
                        strstr(cache, "NaN}") + 4};
  for (const char *cut = cache; *cut; cut++) {
    save(cache, cut - cache);
    g_autoptr(KdRecording) recording = kd_recording_load(path, NULL, NULL);
    guint whole = (cut >= ends[0]) + (cut >= ends[1]) + (cut >= ends[2]);
    g_assert_cmpuint(recording ? recording->n_results : 0, ==, whole);
    if (recording)
      g_assert_cmpint(recording->run->state, ==, cut > ends[2] ? KD_RUN_FINISHED : KD_RUN_STOPPED);
  }
}

static void test_failure_leaves_the_store_as_it_was(void) {
  g_autoptr(KdStore) store = kd_store_open(NULL, KD_STORE_WRITE, NULL);
  save(cache, -1);
  g_autoptr(KdRecording) recording = kd_recording_survey(path, NULL, NULL);
  save(cache, strstr(cache, "\"2\"") - cache);
  g_assert_false(kd_recording_store(recording, store, NULL, NULL));

  g_autoptr(KdRun) run = kd_import_file(path, store, NULL, NULL);
  g_assert_true(run->is_replayed);
  g_autoptr(GPtrArray) runs = kd_store_list_runs(store, NULL);
  g_assert_cmpuint(runs->len, ==, 1);
}

static void test_a_stored_run_leaves_its_series_and_offers_its_figures(void) {
  save("", 0);
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = sample_run();
  run->n_sizes = 2;
  run->first_of_series = 7;
  KdResult *result = sample_result(0, 1);
  kd_figures_set(result->figures, "GB/sec", 32);
  put(store, begin(store, run), 0, result);

  g_autoptr(KdRecording) recording = kd_recording_load(path, NULL, NULL);
  g_assert_cmpuint(recording->run->n_sizes, ==, 0);
  g_assert_cmpint(recording->run->first_of_series, ==, 0);
  g_assert_true(kd_goal_choose(recording->run->goal, "GB/sec", NULL));
  g_assert_true(recording->run->goal->maximise);
}

static KdFileKind sniff(const char *text) {
  save(text, -1);
  return kd_import_sniff(path);
}

static void test_kinds_are_told_by_contents(void) {
  g_assert_cmpint(sniff(cache), ==, KD_FILE_RECORDING);
  g_assert_cmpint(sniff("{\"a\": 1, \"results\": ["), ==, KD_FILE_RECORDING);
  g_assert_cmpint(sniff("{\"General\": {}, \"ConfigurationSpace\": {}}"), ==, KD_FILE_PROJECT);
  g_assert_cmpint(sniff("{\"results\": 3}"), ==, KD_FILE_OTHER);
  g_assert_cmpint(sniff("int main;"), ==, KD_FILE_OTHER);
  save("", 0);
  g_assert_cmpint(kd_import_sniff(path), ==, KD_FILE_OTHER);
  kd_store_free(kd_store_open(path, KD_STORE_WRITE, NULL));
  g_assert_cmpint(kd_import_sniff(path), ==, KD_FILE_RESULTS);
}

int main(int argc, char **argv) {
  g_setenv("GIO_USE_VFS", "local", TRUE);
  g_test_init(&argc, &argv, NULL);
  g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
  g_test_add_func("/import/any-cut-keeps-whole-entries", test_any_cut_keeps_whole_entries);
  g_test_add_func("/import/failure-leaves-the-store-as-it-was",
                  test_failure_leaves_the_store_as_it_was);
  g_test_add_func("/import/a-stored-run-leaves-its-series-and-offers-its-figures",
                  test_a_stored_run_leaves_its_series_and_offers_its_figures);
  g_test_add_func("/import/kinds-are-told-by-contents", test_kinds_are_told_by_contents);
  int status = g_test_run();
  g_remove(path);
  g_free(path);
  return status;
}
