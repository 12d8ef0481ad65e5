#include <unistd.h>

#include "../results/sample.h"
#include "formats/export.h"

static const KdExportScope alone;

static char *try_export(const char *name, KdStore *store, const KdRun *run, GError **error) {
  g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
  if (!kd_export_write_scope(kd_export_find_format(name, NULL), store, run, alone, stream, error))
    return NULL;
  g_output_stream_write_all(stream, "", 1, NULL, NULL, NULL);
  return g_strdup(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(stream)));
}

/* Exports a run whose one result has the first value of each parameter. */
static char *export_first(const char *name, KdRun *run, GError **error) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autofree KdChoice *choices = g_new0(KdChoice, run->parameters->len);
  KdResult *result = kd_result_new(choices, run->parameters->len);
  result->time_ms = (KdSummary){1.5, 1, 2};
  put(store, begin(store, run), 0, result);
  return try_export(name, store, run, error);
}

static void add_text_parameter(KdRun *run, const char *name, const char *value) {
  add_parameter(run, name, (KdValue[]){kd_value_new_string(value)}, 1);
}

static char *run_program(const char *const *arguments) {
  char *output;
  int status;
  g_assert_true(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                             &output, NULL, &status, NULL));
  g_assert_cmpint(status, ==, 0);
  return output;
}

static void test_header_names_the_winner_of_the_finals(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  put(store, run, 0, sample_result(0, 1));
  put(store, run, 1, sample_result(7, 2));
  add_finalist(run, 1, 1.84);
  g_autofree char *header = try_export("header", store, run, NULL);
  g_assert_cmpstr(header, ==,
                  "/*\n * Tuned by Kernel Dyno.\n * Kernel: matmul\n * Device: Test CPU\n"
                  " * Time: 1.84 ms\n */\n#define tile -1\n#define mode column\n");
  g_autofree char *flags = try_export("flags", store, run, NULL);
  g_assert_cmpstr(flags, ==, "-Dtile=-1 -Dmode=column\n");
  g_autofree char *text = try_export("json", store, run, NULL);
  g_autoptr(cJSON) best = kd_json_parse(text, strlen(text), NULL);
  g_assert_cmpfloat(kd_json_number(best, "time_ms", 0), ==, 1.84);
}

static void test_header_compiles_whatever_the_names(void) {
  g_autoptr(KdRun) run = sample_run();
  g_free(run->kernel_name);
  run->kernel_name = g_strdup("*/ oops /*/ *\\\n/ \xe2\x80\xae\xff\r#error out ?\?/");
  run->checked = FALSE;
  add_parameter(run, "unroll", (KdValue[]){KD_BOOL(1)}, 1);
  add_text_parameter(run, "type", "unsigned int");
  g_autofree char *header = export_first("header", run, NULL);
  g_assert_nonnull(strstr(header, "outputs were not checked"));
  g_autofree char *path = scratch_path("use.c");
  g_autofree char *source = g_strconcat(header, "type a[tile == 4 && unroll ? 1 : -1];\n", NULL);
  g_file_set_contents(path, source, -1, NULL);
  g_free(run_program(
      (const char *[]){"cc", "-std=c89", "-Wall", "-Werror", "-fsyntax-only", path, NULL}));
}

static void test_flags_reach_a_shell_as_words(void) {
  g_autoptr(KdRun) run = sample_run();
  add_text_parameter(run, "text", "it's $HOME `pwd` *");
  add_text_parameter(run, "nothing", "");
  g_autofree char *flags = export_first("flags", run, NULL);
  g_autofree char *command = g_strconcat("printf '[%s]' ", flags, NULL);
  g_autofree char *words = run_program((const char *[]){"sh", "-c", command, NULL});
  g_assert_cmpstr(words, ==, "[-Dtile=4][-Dmode=row][-Dtext=it's $HOME `pwd` *][-Dnothing=]");
}

static void test_macro_cannot_leave_its_line(void) {
  static const char *const cases[][2] = {
      {"a", "1\n#error"}, {"a", "1 \\ "}, {"a", "1 /*/"}, {"a b", "1"}, {"a\n", "1"}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(KdRun) run = sample_run();
    add_text_parameter(run, cases[i][0], cases[i][1]);
    GError *error = NULL;
    g_assert_null(export_first("header", run, &error));
    assert_failure(&error, KD_ERROR_INPUT, "*cannot be a macro*");
  }
}

static void test_csv_keeps_text_and_numbers_apart(void) {
  g_autoptr(KdRun) run = sample_run();
  add_text_parameter(run, "=name", "-O3");
  add_text_parameter(run, "status", " =SUM(1,\"2\")\n");
  add_parameter(run, "time_ms", (KdValue[]){KD_FLOAT(-0.5)}, 1);
  g_autofree char *csv = export_first("csv", run, NULL);
  g_assert_cmpstr(
      csv, ==,
      "tile,mode,'=name,parameter:status,parameter:time_ms,status,time_ms,time_low_ms,"
      "time_high_ms,compile_ms,pareto,checked,reused,replayed,message\r\n"
      "4,row,'-O3,\"' =SUM(1,\"\"2\"\")\n\",-0.5,correct,1.5,1.0,2.0,,,True,False,False,\r\n");
}

static void test_failures_export_without_a_winner(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  KdResult *result = sample_result(3, NAN);
  result->compile_log = g_strdup("a \"warning\"\n");
  result->timestamp = G_USEC_PER_SEC;
  kd_figures_set(result->figures, "local_bytes", 64);
  put(store, run, 0, result);
  for (guint i = 0; i < 3; i++) {
    GError *error = NULL;
    g_assert_null(try_export(kd_export_get_format(i)->name, store, run, &error));
    assert_failure(&error, KD_ERROR_DEVICE, "No configuration worked*");
  }
  g_autofree char *csv = try_export("csv", store, run, NULL);
  g_assert_true(
      g_str_has_suffix(csv, "\r\n-1,row,runtime,,,,30.0,64.0,,True,False,False,It crashed.\r\n"));
  g_autofree char *t4 = try_export("t4", store, run, NULL);
  g_assert_cmpstr(
      g_strdelimit(strstr(t4, "\"results\""), "\"", '\''), ==,
      "'results':[\n{'timestamp':'1970-01-01T00:00:01+00:00','configuration':{'tile':-1,"
      "'mode':'row'},'times':{'compilation_time':30,'compilation':30,'runtimes':[]},"
      "'invalidity':'runtime','correctness':0,'measurements':[{'name':'local_bytes','value':64,"
      "'unit':''}],'objectives':['time'],'reused':false,'message':'It crashed.',"
      "'compile_log':'a \\'warning\\'\\n'}\n]}\n");
}

static void test_t4_lists_a_long_run_in_order(void) {
  enum { N_ROWS = 1000 };
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  run->checked = FALSE;
  for (guint row = 0; row < N_ROWS; row++) {
    KdResult *result = sample_result(row, N_ROWS - row);
    result->output = g_strdup("junk");
    put(store, run, row, result);
  }
  g_autofree char *text = try_export("t4", store, run, NULL);
  g_autoptr(cJSON) t4 = kd_json_parse(text, strlen(text), NULL);
  g_assert_true(cJSON_IsFalse(kd_json_member(kd_json_member(t4, "metadata"), "checked")));
  guint left = N_ROWS;
  const cJSON *result;
  cJSON_ArrayForEach (result, kd_json_member(t4, "results")) {
    const cJSON *time = cJSON_GetArrayItem(kd_json_member(result, "measurements"), 0);
    g_assert_cmpfloat(kd_json_number(time, "value", 0), ==, left--);
    g_assert_cmpstr(kd_json_string(result, "output", NULL), ==, "junk");
  }
  g_assert_cmpuint(left, ==, 0);
}

static void test_goal_and_replay_are_stated(void) {
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = sample_run();
  run->is_replayed = TRUE;
  kd_goal_choose(run->goal, "energy", NULL);
  begin(store, run);
  for (guint row = 0; row < 3; row++)
    put(store, run, row, sample_result(row, 1 + row));
  set_reading(add_finalist(run, 1, 4)->figures, (Reading){4, 2});
  set_reading(add_finalist(run, 2, 5)->figures, (Reading){5, 3});
  static const char *const expected[][2] = {
      {"header", "*Least energy_j: 2\n*Replayed*#define tile 8*"},
      {"json", "*\"replayed\":*true*"},
      {"t4", "*\"replayed\":true*\"objectives\":[\"energy_j\"]*"},
      {"csv", "*,energy_j,power_w,pareto,*30.0,,,,True,False,True,*"
              "correct,4.0,*,2.0,500.0,True,*,3.0,600.0,False,*"}};
  for (guint i = 0; i < G_N_ELEMENTS(expected); i++) {
    g_autofree char *text = try_export(expected[i][0], store, run, NULL);
    g_assert_true(g_pattern_match_simple(expected[i][1], text));
  }
}

static void assert_file(const char *path, const char *expected) {
  g_autoptr(GBytes) bytes = read_bytes(path);
  g_assert_cmpstr(g_bytes_get_data(bytes, NULL), ==, expected);
}

static void test_file_is_replaced_only_by_a_whole_export(void) {
  const KdExportFormat *flags = kd_export_find_format("flags", NULL);
  g_autofree char *path = scratch_path("flags.txt");
  g_autofree char *link = scratch_path("link");
  g_file_set_contents(path, "old", -1, NULL);
  g_assert_cmpint(symlink(path, link), ==, 0);
  g_autoptr(KdStore) store = open_store(NULL, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  g_assert_false(kd_export_save_scope(flags, store, run, alone, link, NULL));
  assert_file(path, "old");
  put(store, run, 0, sample_result(0, 1));
  g_assert_true(kd_export_save_scope(flags, store, run, alone, link, NULL));
  assert_file(path, "-Dtile=4 -Dmode=row\n");
  g_assert_cmpuint(count_files(scratch_folder()), ==, 2);
}

static void test_bad_destinations_are_named(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_autofree char *astray = scratch_path("nowhere/a.csv");
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  const KdExportFormat *csv = kd_export_find_format("csv", NULL);
  GError *error = NULL;
  g_assert_false(kd_export_save_scope(csv, store, run, alone, path, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: this is the results file itself*");
  g_assert_false(kd_export_save_scope(csv, store, run, alone, astray, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*a.csv: *No such file*");
  g_assert_false(kd_export_save_scope(csv, store, run, alone, scratch_folder(), &error));
  assert_failure(&error, KD_ERROR_INPUT, "*Is a directory*");

  char room[8];
  g_autoptr(GOutputStream) full = g_memory_output_stream_new(room, sizeof room, NULL, NULL);
  g_assert_false(kd_export_write_scope(csv, store, run, alone, full, &error));
  assert_failure(&error, KD_ERROR_OUTPUT, "Could not write the export: *");
}

static void test_unknown_format_lists_the_known(void) {
  GError *error = NULL;
  g_assert_null(kd_export_find_format("xml", &error));
  assert_failure(&error, KD_ERROR_INPUT, "*“xml”*header, flags, json, csv, t4*");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/export/header-names-the-winner-of-the-finals",
                  test_header_names_the_winner_of_the_finals);
  g_test_add_func("/export/header-compiles-whatever-the-names",
                  test_header_compiles_whatever_the_names);
  g_test_add_func("/export/flags-reach-a-shell-as-words", test_flags_reach_a_shell_as_words);
  g_test_add_func("/export/macro-cannot-leave-its-line", test_macro_cannot_leave_its_line);
  g_test_add_func("/export/csv-keeps-text-and-numbers-apart",
                  test_csv_keeps_text_and_numbers_apart);
  g_test_add_func("/export/failures-export-without-a-winner",
                  test_failures_export_without_a_winner);
  g_test_add_func("/export/t4-lists-a-long-run-in-order", test_t4_lists_a_long_run_in_order);
  g_test_add_func("/export/file-is-replaced-only-by-a-whole-export",
                  test_file_is_replaced_only_by_a_whole_export);
  g_test_add_func("/export/bad-destinations-are-named", test_bad_destinations_are_named);
  g_test_add_func("/export/unknown-format-lists-the-known", test_unknown_format_lists_the_known);
  g_test_add_func("/export/goal-and-replay-are-stated", test_goal_and_replay_are_stated);
  return g_test_run();
}
