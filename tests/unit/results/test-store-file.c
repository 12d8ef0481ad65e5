#include <signal.h>
#include <sqlite3.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "results/winner.h"
#include "sample.h"

enum { NOBODY = 65534 };

static void fill(KdStore *store) {
  g_autoptr(KdRun) run = begin(store, sample_run());
  KdResult *result = sample_result(0, 4);
  kd_figures_set(result->figures, "energy_j", 1);
  put(store, run, 0, result);
  put(store, run, 1, sample_result(1, NAN));
  add_finalist(run, 0, 4);
  g_assert_true(kd_store_end_run(store, run, NULL));
}

static char *make_file(void) {
  char *path = scratch_path("a.kdyno");
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  fill(store);
  return path;
}

static void execute(const char *path, const char *sql) {
  sqlite3 *handle;
  sqlite3_open(path, &handle);
  /* As if the other program had died, so that its log stays to be replayed. */
  sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  g_assert_cmpint(sqlite3_exec(handle, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close(handle);
}

static gboolean read_everything(const char *path, GError **error) {
  g_autoptr(KdStore) store = kd_store_open(path, KD_STORE_READ, error);
  g_autoptr(KdRun) run = store ? kd_store_load_latest_run(store, error) : NULL;
  g_autoptr(KdTable) table = run ? kd_store_load_table(store, run, error) : NULL;
  g_autoptr(KdResult) result = table ? kd_store_load_result(store, run, 0, error) : NULL;
  if (result)
    cJSON_Delete(kd_winner_to_json(run, table));
  return result != NULL;
}

static void assert_refused_untouched(const char *path, const char *pattern) {
  g_autoptr(GBytes) before = read_bytes(path);
  guint n_files = count_files(scratch_folder());
  for (KdStoreMode mode = KD_STORE_READ; mode <= KD_STORE_WRITE; mode++) {
    GError *error = NULL;
    g_assert_null(kd_store_open(path, mode, &error));
    assert_failure(&error, KD_ERROR_INPUT, pattern);
  }
  g_autoptr(GBytes) after = read_bytes(path);
  g_assert_true(g_bytes_equal(before, after));
  g_assert_cmpuint(count_files(scratch_folder()), ==, n_files);
}

static void test_wrong_names_create_nothing(void) {
  g_autofree char *missing = scratch_path("a.kdyno");
  g_autofree char *astray = scratch_path("nowhere/a.kdyno");
  GError *error = NULL;
  g_assert_null(kd_store_open(missing, KD_STORE_READ, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: *No such file*");
  g_assert_null(kd_store_open(astray, KD_STORE_WRITE, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: the folder*");
  g_assert_null(kd_store_open(scratch_folder(), KD_STORE_WRITE, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*is a folder*");
  g_assert_cmpuint(count_files(scratch_folder()), ==, 0);
}

static void test_foreign_files_are_left_alone(void) {
  g_autofree char *path = scratch_path("other");
  for (gsize length = 1; length <= 10000; length *= 100) {
    g_autoptr(GBytes) text = g_bytes_new_take(g_strnfill(length, '{'), length);
    write_bytes(path, text);
    assert_refused_untouched(path, "*other: this is not a Kernel Dyno results file.");
  }
  g_unlink(path);
  execute(path, "PRAGMA journal_mode = WAL; CREATE TABLE notes(text)");
  assert_refused_untouched(path, "*other: this is not a Kernel Dyno results file.");
}

static void test_newer_file_is_left_alone(void) {
  g_autofree char *path = make_file();
  execute(path, "PRAGMA user_version = 1000");
  assert_refused_untouched(path, "*a.kdyno: a newer version*");
}

static void test_truncated_file_is_damaged(void) {
  g_autofree char *path = make_file();
  g_assert_cmpint(truncate(path, 6000), ==, 0);
  assert_refused_untouched(path, "*a.kdyno: *damaged*");
}

static void test_empty_file_has_no_results(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_file_set_contents(path, "", 0, NULL);
  GError *error = NULL;
  g_assert_false(read_everything(path, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: there are no results*");
  g_autoptr(GBytes) after = read_bytes(path);
  g_assert_cmpuint(g_bytes_get_size(after), ==, 0);
  g_free(make_file());
  g_assert_true(read_everything(path, NULL));
}

static void test_damaged_rows_are_reported(void) {
  static const char *const damages[] = {
      "UPDATE run_rows SET choices = x'0400'",
      "UPDATE run_rows SET choices = x'00'",
      "UPDATE run_rows SET choices = x'000000'",
      "UPDATE run_rows SET choices = x'ffffffffffff00'",
      "UPDATE run_rows SET position = 7 WHERE position = 1",
      "UPDATE results SET status = 6",
      "UPDATE results SET status = -1",
      "UPDATE results SET samples_ms = x'0102'",
      "UPDATE results SET figures = x'0100'",
      "UPDATE results SET figures = x'090000000000000000'",
      "DELETE FROM results",
      "UPDATE finalists SET position = 2",
      "UPDATE parameters SET default_choice = 9",
      "UPDATE parameter_values SET value = '4'",
      "UPDATE parameter_values SET kind = 'list'",
      "UPDATE parameter_values SET value = value || hex(zeroblob(30))",
      "UPDATE runs SET language = NULL",
      "UPDATE runs SET device = '{'",
      "DROP TABLE finalists",
      "ALTER TABLE runs RENAME TO hidden; CREATE VIEW runs AS SELECT * FROM hidden",
  };
  g_autofree char *path = make_file();
  g_autoptr(GBytes) sound = read_bytes(path);
  for (guint i = 0; i < G_N_ELEMENTS(damages); i++) {
    g_test_message("%s", damages[i]);
    write_bytes(path, sound);
    execute(path, damages[i]);
    GError *error = NULL;
    g_assert_false(read_everything(path, &error));
    assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: *damaged*");
  }
}

static void test_changed_bytes_never_crash_a_reader(void) {
  g_autofree char *path = make_file();
  g_autoptr(GBytes) sound = read_bytes(path);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 300; round++) {
    gsize size = g_bytes_get_size(sound);
    guint8 *bytes = g_memdup2(g_bytes_get_data(sound, NULL), size);
    /* Most of a small file is zeros that nothing reads. */
    for (guint changed = 0; changed < 4;) {
      guint8 *byte = &bytes[g_rand_int_range(random, 0, (gint32)size)];
      if (*byte) {
        *byte = g_rand_int(random);
        changed++;
      }
    }
    g_autoptr(GBytes) damaged = g_bytes_new_take(bytes, size);
    write_bytes(path, damaged);
    GError *error = NULL;
    if (!read_everything(path, &error))
      assert_failure(&error, KD_ERROR_INPUT, "*a.kdyno: *");
  }
}

static void test_copies_open_in_a_read_only_folder(void) {
  g_autofree char *finished = make_file();
  const char *folder = scratch_folder();
  g_autofree char *whole = scratch_path("whole.kdyno");
  g_autofree char *busy = scratch_path("busy.kdyno");
  g_autofree char *fresh = scratch_path("fresh.kdyno");
  g_autoptr(GBytes) closed = read_bytes(finished);
  write_bytes(whole, closed);
  g_autoptr(KdStore) tuner = open_store(finished, KD_STORE_WRITE);
  g_autoptr(GBytes) in_use = read_bytes(finished);
  write_bytes(busy, in_use);

  g_chmod(folder, 0555);
  /* Permissions do not bind root. */
  gboolean was_root = geteuid() == 0 && setresuid(NOBODY, NOBODY, 0) == 0;
  GError *error = NULL;
  if (g_access(folder, W_OK) == 0) {
    g_test_skip("This user can write to any folder.");
  } else {
    g_assert_true(read_everything(whole, NULL));
    g_assert_true(read_everything(busy, NULL));
    g_assert_null(kd_store_open(whole, KD_STORE_WRITE, &error));
    assert_failure(&error, KD_ERROR_OUTPUT, "*whole.kdyno: *read-only*");
    g_assert_null(kd_store_open(fresh, KD_STORE_WRITE, &error));
    assert_failure(&error, KD_ERROR_OUTPUT, "*fresh.kdyno: *read-only*");
  }
  /* The leak checker must be able to trace the process. */
  g_assert_true(!was_root || (setresuid(0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0));
  g_chmod(folder, 0755);
}

/* A limit on the size of files stands in for the disk. */
static void test_full_disk_keeps_earlier_results(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_autoptr(KdStore) store = open_store(path, KD_STORE_WRITE);
  g_autoptr(KdRun) run = begin(store, sample_run());
  put(store, run, 0, sample_result(0, 1));
  g_autoptr(KdResult) result = sample_result(1, 1);
  result->output = g_strnfill(1 << 20, 'x');

  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, usual.rlim_max});
  GError *error = NULL;
  kd_store_put_result(store, run, 1, result, &error);
  setrlimit(RLIMIT_FSIZE, &usual);

  assert_failure(&error, KD_ERROR_OUTPUT, "*a.kdyno: could not write the results: *");
  g_assert_cmpint(result->id, ==, 0);
  g_assert_cmpuint(count_rows(store, run), ==, 1);
  g_assert_true(kd_store_put_result(store, run, 1, result, NULL));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/store-file/wrong-names-create-nothing", test_wrong_names_create_nothing);
  g_test_add_func("/store-file/foreign-files-are-left-alone", test_foreign_files_are_left_alone);
  g_test_add_func("/store-file/newer-file-is-left-alone", test_newer_file_is_left_alone);
  g_test_add_func("/store-file/truncated-file-is-damaged", test_truncated_file_is_damaged);
  g_test_add_func("/store-file/empty-file-has-no-results", test_empty_file_has_no_results);
  g_test_add_func("/store-file/damaged-rows-are-reported", test_damaged_rows_are_reported);
  g_test_add_func("/store-file/changed-bytes-never-crash-a-reader",
                  test_changed_bytes_never_crash_a_reader);
  g_test_add_func("/store-file/copies-open-in-a-read-only-folder",
                  test_copies_open_in_a_read_only_folder);
  g_test_add_func("/store-file/full-disk-keeps-earlier-results",
                  test_full_disk_keeps_earlier_results);
  return g_test_run();
}
