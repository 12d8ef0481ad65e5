#include "app/compare/run-list.h"

#include <glib/gi18n.h>

#include "app/results/imports.h"
#include "app/task.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/import.h"
#include "results/run-sources.h"

/* Of one file. Each has widgets of its own. */
#define MOST_RUNS_LISTED 200

static KdListedRun *listed_run_new(const char *store_path, const char *added_path,
                                   const char *title, const KdRun *run) {
  KdListedRun listed = {g_strdup(store_path), g_strdup(added_path), g_strdup(title),
                        kd_run_copy(run)};
  return g_atomic_rc_box_dup(sizeof listed, &listed);
}

KdListedRun *kd_listed_run_ref(KdListedRun *listed) {
  return g_atomic_rc_box_acquire(listed);
}

static void clear_listed(gpointer data) {
  KdListedRun *listed = data;
  g_free(listed->store_path);
  g_free(listed->added_path);
  g_free(listed->title);
  kd_run_free(listed->run);
}

void kd_listed_run_unref(KdListedRun *listed) {
  g_atomic_rc_box_release_full(listed, clear_listed);
}

static char *describe_outcome(const KdRun *run) {
  static const char *const states[] = {
      [KD_RUN_UNFINISHED] = N_("Unfinished"),
      [KD_RUN_FINISHED] = N_("Finished"),
      [KD_RUN_STOPPED] = N_("Stopped"),
      [KD_RUN_FAILED] = N_("Failed"),
  };
  if (run->state == KD_RUN_FINISHED && run->finalists->len > 0 && !run->has_other_goal)
    return kd_text_from_ms(((const KdFinalist *)run->finalists->pdata[0])->time_ms.median);
  return g_strdup(run->is_replayed ? _("Replayed") : _(states[run->state]));
}

char *kd_listed_run_describe(const KdListedRun *listed) {
  const KdRun *run = listed->run;
  g_autofree char *outcome = describe_outcome(run);
  g_autoptr(GDateTime) started = g_date_time_new_from_unix_local(run->started / G_USEC_PER_SEC);
  /* Translators: when a run began, as a format of g_date_time_format(). */
  g_autofree char *date = started ? g_date_time_format(started, _("%-d %b %Y, %H:%M")) : NULL;
  g_autofree char *device =
      g_utf8_make_valid(run->device && run->device->name ? run->device->name : "", -1);
  return g_markup_printf_escaped("<b>%s</b> · %s\n<span size='small' alpha='65%%'>%s · %s</span>",
                                 listed->title, outcome, date ?: "", device);
}

void kd_run_list_free(KdRunList *list) {
  g_ptr_array_unref(list->runs);
  g_free(list->notice);
  g_free(list);
}

typedef struct {
  char *path, *shown_path;
} Request;

static void free_request(gpointer data) {
  Request *request = data;
  g_free(request->path);
  g_free(request->shown_path);
  g_free(request);
}

/* A recording is known by its file, and a run of the results on show by its number. */
static char *make_title(const Request *request, const KdRun *run, guint n_runs) {
  g_autofree char *file = g_filename_display_basename(request->path);
  if (n_runs == 1 && (run->is_replayed || !request->shown_path))
    return g_steal_pointer(&file);
  g_autofree char *number = kd_run_get_title(run);
  /* Translators: "Run 3", and a file's name. */
  return request->shown_path ? g_steal_pointer(&number)
                             : g_strdup_printf(_("%s of %s"), number, file);
}

static char *locate_store(const char *path, char **notice, GCancellable *cancellable,
                          GError **error) {
  KdFileKind kind = kd_import_sniff(path);
  if (kind == KD_FILE_RECORDING)
    return kd_imports_get_copy(path, notice, cancellable, error);
  g_autoptr(KdProject) project = kind == KD_FILE_PROJECT ? kd_project_load(path, NULL) : NULL;
  /* The store says what is wrong with any other file. */
  return project ? kd_project_get_results_path(project) : g_strdup(path);
}

static KdRunList *read_list(const Request *request, GCancellable *cancellable, GError **error) {
  g_autoptr(KdRunList) list = g_new0(KdRunList, 1);
  list->runs = g_ptr_array_new_with_free_func((GDestroyNotify)kd_listed_run_unref);
  g_autofree char *path = g_strdup(request->shown_path)
                              ?: locate_store(request->path, &list->notice, cancellable, error);
  g_autoptr(KdStore) store = path ? kd_store_open(path, KD_STORE_READ, error) : NULL;
  g_autoptr(GPtrArray) runs = store ? kd_store_list_runs(store, error) : NULL;
  if (!runs)
    return NULL;
  if (runs->len == 0 && !request->shown_path) {
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("%s holds no run."), path);
    return NULL;
  }
  for (guint i = runs->len; i-- > 0 && list->runs->len < MOST_RUNS_LISTED;) {
    g_autofree char *title = make_title(request, runs->pdata[i], runs->len);
    g_ptr_array_add(list->runs, listed_run_new(path, request->shown_path ? NULL : request->path,
                                               title, runs->pdata[i]));
  }
  return g_steal_pointer(&list);
}

static void read_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  GError *error = NULL;
  KdRunList *list = read_list(data, cancellable, &error);
  kd_task_return(task, list, (GDestroyNotify)kd_run_list_free, error);
}

void kd_run_list_read_async(const char *path, const char *shown_path, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer data) {
  Request request = {g_strdup(path), g_strdup(shown_path)};
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  g_task_run_in_thread(task, read_in_thread);
}

KdRunList *kd_run_list_read_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
