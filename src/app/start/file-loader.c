#include "app/start/file-loader.h"

#include <glib/gstdio.h>
#include <stdint.h>

#include "app/document/untitled.h"
#include "app/results/imports.h"
#include "app/start/examples.h"
#include "app/start/recent.h"
#include "app/start/snippet.h"
#include "app/task.h"
#include "formats/import.h"
#include "propose/proposal.h"

void kd_loaded_file_free(KdLoadedFile *file) {
  g_free(file->path);
  kd_project_free(file->project);
  g_clear_pointer(&file->kernel, kd_validation_free);
  g_free(file->results_path);
  g_free(file->notice);
  g_free(file);
}

static gboolean propose(KdLoadedFile *file, GCancellable *cancellable, GError **error) {
  file->project = file->how == KD_OPEN_NEW ? NULL : kd_proposal_find_existing(file->path);
  file->is_saved = file->project != NULL;
  if (file->is_saved)
    return TRUE;
  g_cancellable_push_current(cancellable);
  file->project = kd_proposal_new(file->path, error);
  g_cancellable_pop_current(cancellable);
  return file->project != NULL;
}

static gboolean read_file(KdLoadedFile *file, GCancellable *cancellable, GError **error) {
  KdLanguage language;
  if (file->how == KD_OPEN_NEW || kd_proposal_guess_language(file->path, &language))
    return propose(file, cancellable, error);
  switch (kd_import_sniff(file->path)) {
  case KD_FILE_RECORDING:
    file->results_path = kd_imports_get_copy(file->path, &file->notice, cancellable, error);
    return file->results_path != NULL;
  case KD_FILE_RESULTS:
    file->results_path = g_strdup(file->path);
    return TRUE;
  default:
    file->is_saved = TRUE;
    file->project = kd_project_load(file->path, error);
    return file->project != NULL;
  }
}

/* What a file must be made from first, if anything. */
typedef struct {
  KdLoadedFile *file;
  char *text;
  KdLanguage language;
  KdProject *untitled;
} Loading;

static void free_loading(gpointer data) {
  Loading *loading = data;
  g_free(loading->text);
  kd_project_free(loading->untitled);
  g_free(loading);
}

static char *make_file(const Loading *loading, const char *path, GError **error) {
  if (loading->untitled)
    return kd_untitled_save(loading->untitled, path, error);
  if (!loading->text)
    return loading->file->how == KD_OPEN_EXAMPLE ? kd_example_copy(path, error) : g_strdup(path);
  g_autofree char *name = kd_snippet_name_file(
      loading->text,
      loading->language < KD_N_LANGUAGES ? loading->language : kd_snippet_recognise(loading->text));
  return kd_untitled_create(name, loading->text, error);
}

static void load_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  KdLoadedFile *file = ((Loading *)data)->file;
  GError *error = NULL;
  g_autofree char *given = file->path;
  file->path = make_file(data, given, &error);
  if (file->path && read_file(file, cancellable, &error)) {
    file->kernel = file->project ? kd_validation_new_for_kernel(file->project) : NULL;
    if (!kd_path_is_untitled(file->path))
      kd_recent_add(file->is_saved ? kd_project_get_path(file->project) : file->path);
  }
  kd_task_return(task, file, (GDestroyNotify)kd_loaded_file_free, error);
}

static void start(Loading loading, const char *path, KdOpen how, GCancellable *cancellable,
                  GAsyncReadyCallback callback, gpointer data) {
  KdLoadedFile file = {path ? g_canonicalize_filename(path, NULL) : NULL, how};
  loading.file = g_memdup2(&file, sizeof file);
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&loading, sizeof loading), free_loading);
  g_task_run_in_thread(task, load_in_thread);
}

void kd_file_load_async(const char *path, KdOpen how, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer data) {
  start((Loading){0}, path, how, cancellable, callback, data);
}

void kd_file_create_async(const char *text, KdLanguage language, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer data) {
  start((Loading){.text = g_strdup(text), .language = language}, NULL, KD_OPEN_NEW, cancellable,
        callback, data);
}

void kd_file_settle_async(KdProject *project, const char *path, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer data) {
  start((Loading){.untitled = project}, path, KD_OPEN_ANY, cancellable, callback, data);
}

KdLoadedFile *kd_file_load_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
