#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "results/store/private.h"
#include "sample.h"

enum { N_ROWS = 200, N_KILLS = 8 };

static KdStore *open_for_tuning(const char *path, KdJournal journal) {
  g_autoptr(GError) error = NULL;
  KdStore *store = kd_store_open_with_journal(path, KD_STORE_WRITE, journal, &error);
  g_assert_no_error(error);
  return store;
}

/* Starts a process that writes a byte to `acknowledgements` for each result that it has put. */
static pid_t start_tuner(const char *path, KdJournal journal, guint n_rows, int *acknowledgements) {
  int ends[2];
  g_assert_cmpint(pipe(ends), ==, 0);
  pid_t tuner = fork();
  if (tuner == 0) {
    close(ends[0]);
    KdStore *store = open_for_tuning(path, journal);
    KdRun *run = begin(store, sample_run());
    g_autofree char *figure = g_strdup_printf("figure%d", getpid());
    for (guint row = 0; row < n_rows; row++) {
      KdResult *result = sample_result(row, 1);
      kd_figures_set(result->figures, figure, row);
      put(store, run, row, result);
      g_assert_cmpint(write(ends[1], "", 1), ==, 1);
    }
    kd_store_free(store);
    _exit(0);
  }
  close(ends[1]);
  *acknowledgements = ends[0];
  return tuner;
}

static guint await_results(int acknowledgements, guint most) {
  guint count = 0;
  for (char byte; count < most && read(acknowledgements, &byte, 1) == 1;)
    count++;
  return count;
}

static guint count_latest(const char *path) {
  g_autoptr(KdStore) store = open_store(path, KD_STORE_READ);
  g_autoptr(GError) error = NULL;
  g_autoptr(KdRun) run = kd_store_load_latest_run(store, &error);
  g_assert_no_error(error);
  return count_rows(store, run);
}

static void test_kill_loses_nothing(gconstpointer journal) {
  g_autofree char *path = scratch_path("a.kdyno");
  for (guint round = 0; round < N_KILLS; round++) {
    int acknowledgements;
    pid_t tuner = start_tuner(path, GPOINTER_TO_INT(journal), G_MAXUINT, &acknowledgements);
    guint shown = await_results(acknowledgements, 1 + 7 * round);
    g_usleep(37 * round);
    kill(tuner, SIGKILL);
    waitpid(tuner, NULL, 0);
    shown += await_results(acknowledgements, G_MAXUINT);
    close(acknowledgements);
    g_assert_cmpuint(count_latest(path), >=, shown);
  }
  /* A journal that holds nothing yet is cleared by the next write, not by a reader. */
  KdStore *next = open_for_tuning(path, GPOINTER_TO_INT(journal));
  kd_run_free(begin(next, sample_run()));
  kd_store_free(next);
  g_assert_cmpuint(count_files(scratch_folder()), ==, 1);
}

static void test_two_tuners_and_a_reader(gconstpointer journal) {
  g_autofree char *path = scratch_path("a.kdyno");
  int acknowledgements[2];
  pid_t tuners[2];
  for (guint i = 0; i < 2; i++)
    tuners[i] = start_tuner(path, GPOINTER_TO_INT(journal), N_ROWS, &acknowledgements[i]);
  while (await_results(acknowledgements[0], 20))
    g_assert_cmpuint(count_latest(path), >, 0);
  for (guint i = 0; i < 2; i++) {
    int status;
    waitpid(tuners[i], &status, 0);
    g_assert_cmpint(status, ==, 0);
    close(acknowledgements[i]);
  }
  g_autoptr(KdStore) store = open_store(path, KD_STORE_READ);
  g_autoptr(GPtrArray) runs = kd_store_list_runs(store, NULL);
  g_assert_cmpuint(runs->len, ==, 2);
  for (guint i = 0; i < 2; i++)
    g_assert_cmpuint(count_rows(store, runs->pdata[i]), ==, N_ROWS);
}

static void test_reader_follows_and_closes_last(gconstpointer journal) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_autofree char *copy = scratch_path("copy.kdyno");
  KdStore *tuner = open_for_tuning(path, GPOINTER_TO_INT(journal));
  KdStore *reader = open_store(path, KD_STORE_READ);
  g_autoptr(KdRun) run = begin(tuner, sample_run());
  for (guint row = 0; row < 3; row++) {
    put(tuner, run, row, sample_result(row, 1));
    g_assert_cmpuint(count_rows(reader, run), ==, row + 1);
  }
  GError *error = NULL;
  g_assert_false(kd_store_end_run(reader, run, &error));
  assert_failure(&error, KD_ERROR_OUTPUT, "*reading only*");

  kd_store_free(tuner);
  g_autoptr(GBytes) finished = read_bytes(path);
  write_bytes(copy, finished);
  g_assert_cmpuint(count_latest(copy), ==, 3);
  kd_store_free(reader);
  g_assert_cmpuint(count_files(scratch_folder()), ==, 2);
}

static guint n_flushes;

/* SQLite calls one of these two in place of the C library's. */
int fsync(int fd) {
  n_flushes++;
  return (int)syscall(SYS_fsync, fd);
}

int fdatasync(int fildes) {
  return fsync(fildes);
}

/* Without a log, a machine's crash could otherwise damage the whole file. */
static void test_each_result_waits_for_the_disk(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_autoptr(KdStore) store = open_for_tuning(path, KD_JOURNAL_ROLLBACK);
  g_autoptr(KdRun) run = begin(store, sample_run());
  n_flushes = 0;
  put(store, run, 0, sample_result(0, 1));
  g_assert_cmpuint(n_flushes, >=, 2); /* the journal, and then the file */
}

static void test_copy_without_its_log(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  g_autofree char *copy = scratch_path("copy.kdyno");
  g_autoptr(KdStore) tuner = open_for_tuning(path, KD_JOURNAL_AHEAD);
  g_autoptr(KdRun) run = begin(tuner, sample_run());
  put(tuner, run, 0, sample_result(0, 1));
  /* As if the next measurement had taken a while. */
  tuner->database->next_checkpoint = g_get_monotonic_time();
  put(tuner, run, 1, sample_result(1, 1));
  g_autoptr(GBytes) bytes = read_bytes(path);
  write_bytes(copy, bytes);
  g_assert_cmpuint(count_latest(copy), ==, 2);
}

static void test_log_is_not_read_from_afar(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  kd_store_free(open_for_tuning(path, KD_JOURNAL_AHEAD));
  GError *error = NULL;
  KdStore *early = kd_store_open_with_journal(path, KD_STORE_READ, KD_JOURNAL_ROLLBACK, NULL);
  KdStore *local = open_for_tuning(path, KD_JOURNAL_AHEAD);
  kd_run_free(begin(local, sample_run()));
  g_assert_null(kd_store_list_runs(early, NULL));
  kd_store_free(early);
  g_assert_null(kd_store_open_with_journal(path, KD_STORE_WRITE, KD_JOURNAL_ROLLBACK, &error));
  assert_failure(&error, KD_ERROR_INPUT, "*in use on the machine whose disk holds it*");
  kd_store_free(local);
}

static void test_two_machines_take_one_journal(void) {
  g_autofree char *path = scratch_path("a.kdyno");
  int acknowledgements;
  pid_t killed = start_tuner(path, KD_JOURNAL_AHEAD, G_MAXUINT, &acknowledgements);
  guint shown = await_results(acknowledgements, 5);
  kill(killed, SIGKILL);
  waitpid(killed, NULL, 0);
  close(acknowledgements);
  g_autoptr(KdStore) far = open_for_tuning(path, KD_JOURNAL_ROLLBACK);
  g_assert_cmpuint(count_latest(path), >=, shown);
  g_autoptr(KdStore) local = open_for_tuning(path, KD_JOURNAL_AHEAD);
  g_autoptr(KdRun) local_run = begin(local, sample_run());
  g_autoptr(KdRun) far_run = begin(far, sample_run());
  put(local, local_run, 0, sample_result(0, 1));
  put(far, far_run, 0, sample_result(1, 1));
  g_assert_cmpuint(count_rows(far, local_run) + count_rows(local, far_run), ==, 2);
}

static void add_for_both_journals(const char *name, GTestDataFunc test) {
  g_autofree char *local = g_strconcat("/store-sharing/local/", name, NULL);
  g_autofree char *network = g_strconcat("/store-sharing/network/", name, NULL);
  g_test_add_data_func(local, GINT_TO_POINTER(KD_JOURNAL_AHEAD), test);
  g_test_add_data_func(network, GINT_TO_POINTER(KD_JOURNAL_ROLLBACK), test);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_for_both_journals("kill-loses-nothing", test_kill_loses_nothing);
  add_for_both_journals("two-tuners-and-a-reader", test_two_tuners_and_a_reader);
  add_for_both_journals("reader-follows-and-closes-last", test_reader_follows_and_closes_last);
  g_test_add_func("/store-sharing/network/each-result-waits-for-the-disk",
                  test_each_result_waits_for_the_disk);
  g_test_add_func("/store-sharing/copy-without-its-log", test_copy_without_its_log);
  g_test_add_func("/store-sharing/log-is-not-read-from-afar", test_log_is_not_read_from_afar);
  g_test_add_func("/store-sharing/two-machines-take-one-journal",
                  test_two_machines_take_one_journal);
  return g_test_run();
}
