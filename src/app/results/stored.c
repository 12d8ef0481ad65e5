#include "app/results/stored.h"

#include <glib/gstdio.h>

#include "base/error.h"
#include "results/store.h"

typedef struct {
  char *path;
  KdRun *run;
  guint row;
  gint64 run_id;
} Request;

static void free_request(gpointer data) {
  Request *request = data;
  g_free(request->path);
  g_clear_pointer(&request->run, kd_run_free);
  g_free(request);
}

static void start(Request request, GTaskThreadFunc read, GCancellable *cancellable,
                  GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  g_task_run_in_thread(task, read);
}

static void answer(GTask *task, gpointer value, GDestroyNotify free_value, GError *error) {
  if (error)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, value, value ? free_value : NULL);
}

static KdRun *copy_run(const GPtrArray *runs, gint64 id) {
  for (guint i = 0; i < runs->len; i++)
    if (((const KdRun *)runs->pdata[i])->id == id)
      return kd_run_copy(runs->pdata[i]);
  return NULL;
}

static KdOutcome *load_run(const char *path, gint64 id, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return NULL;
  g_autoptr(KdStore) store = kd_store_open(path, KD_STORE_READ, error);
  g_autoptr(GPtrArray) runs = store ? kd_store_list_runs(store, error) : NULL;
  if (!runs)
    return NULL;
  /* The runs can be read, so all that can be wrong with the input is that none has a result. */
  g_autoptr(KdRun) run = id ? copy_run(runs, id) : kd_store_load_latest_run(store, error);
  if (g_error_matches(*error, KD_ERROR, KD_ERROR_INPUT))
    g_clear_error(error);
  KdTable *table = run ? kd_store_load_table(store, run, error) : NULL;
  if (!table)
    return NULL;
  KdOutcome *stored = g_new(KdOutcome, 1);
  *stored = (KdOutcome){g_steal_pointer(&run), table};
  return stored;
}

static void read_run(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  GError *error = NULL;
  KdOutcome *stored = load_run(request->path, request->run_id, &error);
  answer(task, stored, (GDestroyNotify)kd_stored_run_free, error);
}

void kd_stored_run_load_async(const char *path, gint64 run_id, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer data) {
  start((Request){g_strdup(path), .run_id = run_id}, read_run, cancellable, callback, data);
}

KdOutcome *kd_stored_run_load_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}

void kd_stored_run_free(KdOutcome *stored) {
  kd_run_free(stored->run);
  kd_table_free(stored->table);
  g_free(stored);
}

/* SQLite commits to the file or to its log. A mere reader makes an empty log, which is no news. */
char *kd_stored_take_stamp(const char *path) {
  static const char *const endings[] = {"", "-wal"};
  GString *stamp = g_string_new(path);
  for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
    g_autofree char *name = g_strconcat(path, endings[i], NULL);
    GStatBuf status;
    if (g_stat(name, &status) == 0 && status.st_size > 0)
      g_string_append_printf(stamp, " %lld %lld.%ld", (long long)status.st_size,
                             (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return g_string_free(stamp, FALSE);
}

static void read_result(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Request *request = data;
  GError *error = NULL;
  g_autoptr(KdStore) store = kd_store_open(request->path, KD_STORE_READ, &error);
  KdResult *result = store ? kd_store_load_result(store, request->run, request->row, &error) : NULL;
  answer(task, result, (GDestroyNotify)kd_result_free, error);
}

void kd_stored_result_load_async(const char *path, const KdRun *run, guint row,
                                 GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer data) {
  start((Request){g_strdup(path), kd_run_copy(run), row}, read_result, cancellable, callback, data);
}

KdResult *kd_stored_result_load_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
