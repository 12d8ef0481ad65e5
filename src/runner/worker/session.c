#include "runner/worker/session.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "base/error.h"
#include "runner/watchdog.h"
#include "runner/worker/timing.h"

/* More than there are finalists, which are measured in turn. */
enum { MAX_LOADED_BUILDS = 16 };

typedef struct {
  guint id;
  KdVariant *variant;
  GPtrArray *figures;
  KdTimed timed;
} Loaded;

struct KdSession {
  KdWorkspace workspace;
  const KdBackend *backend;
  gpointer device;
  KdData *data;
  GQueue loaded; /* of Loaded, the latest used first */
  double warmed_ms;
};

void kd_session_expose_crashes(void) {
  /* Not SIGFPE: PoCL needs its handler, since OpenCL lets a kernel divide by zero. */
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
  for (guint i = 0; i < G_N_ELEMENTS(fatal); i++)
    signal(fatal[i], SIG_DFL);
}

static gboolean enter_workspace(KdWorkspace *workspace, const char *folder, GError **error) {
  const KdJob *job = workspace->job;
  workspace->folder = g_canonicalize_filename(folder, NULL);
  workspace->files = g_build_filename(workspace->folder, "files", NULL);
  workspace->directory = g_canonicalize_filename(job->directory, workspace->files);
  g_autofree char *source = g_canonicalize_filename(job->source, workspace->files);
  g_autofree char *recorded = g_build_filename(workspace->folder, "recorded", NULL);
  workspace->source_folder = g_path_get_dirname(source);
  /* The directory is not there yet if none of the files sent lies in it. */
  if (g_mkdir_with_parents(recorded, 0700) != 0 ||
      g_mkdir_with_parents(workspace->directory, 0700) != 0 || chdir(workspace->directory) != 0)
    return kd_fail(error, KD_ERROR_RUNNER, _("The runner's folder cannot be used: %s"),
                   g_strerror(errno));
  if (!g_file_get_contents(source, &workspace->source, NULL, NULL))
    return kd_fail(error, KD_ERROR_RUNNER, _("The runner was not sent the kernel's file, %s."),
                   job->source_label);
  return TRUE;
}

KdSession *kd_session_open(const char *folder, KdJob *job, KdOpened *opened, GError **error) {
  KdSession *session = g_new0(KdSession, 1);
  KdWorkspace *workspace = &session->workspace;
  workspace->job = job;
  kd_watchdog_enter(KD_STEP_PREPARE, job->compile_timeout_s);
  session->backend = kd_backends_find(job->language, error);
  if (session->backend && enter_workspace(workspace, folder, error))
    session->device = session->backend->open(workspace, opened, error);
  kd_session_expose_crashes();
  if (session->device) {
    session->data = kd_data_new(workspace, session->backend, session->device);
    return session;
  }
  g_free(workspace->folder);
  g_free(workspace->files);
  g_free(workspace->directory);
  g_free(workspace->source_folder);
  g_free(workspace->source);
  g_free(session);
  kd_job_free(job);
  return NULL;
}

static char *get_build_folder(const KdSession *session, guint id) {
  return g_strdup_printf("%s/builds/%u", session->workspace.folder, id);
}

static gboolean check_bindings(const KdSession *session, const KdVariant *variant, GError **error) {
  if (variant->bindings->len != session->workspace.job->arguments->len)
    return kd_fail(error, KD_ERROR_RUNNER, _("A configuration does not fit the job's arguments."));
  return TRUE;
}

gboolean kd_session_compile(KdSession *session, guint id, const KdVariant *variant,
                            KdReport *report, GError **error) {
  g_autofree char *folder = get_build_folder(session, id);
  kd_watchdog_enter(KD_STEP_COMPILE, session->workspace.job->compile_timeout_s);
  return check_bindings(session, variant, error) &&
         session->backend->compile(session->device, &(KdBuild){variant, folder}, report, error);
}

static void unload(const KdSession *session, Loaded *loaded) {
  g_clear_pointer(&loaded->timed.kernel, session->backend->unload);
  g_clear_pointer(&loaded->timed.changed, g_array_unref);
  g_ptr_array_unref(loaded->figures);
  kd_variant_free(loaded->variant);
  g_free(loaded);
}

static KdVariant *read_variant(const char *folder, guint id, GError **error) {
  g_autofree char *path = g_build_filename(folder, "variant.json", NULL);
  g_autofree char *text = NULL;
  gsize length;
  if (!g_file_get_contents(path, &text, &length, NULL)) {
    g_set_error(error, KD_ERROR, KD_ERROR_RUNNER, _("There is no build %u to measure."), id);
    return NULL;
  }
  g_autoptr(cJSON) json = kd_json_parse(text, length, error);
  return json ? kd_record_from_json(&kd_variant_type, json, error) : NULL;
}

static Loaded *load(KdSession *session, guint id, GError **error) {
  g_autofree char *folder = get_build_folder(session, id);
  g_autoptr(KdVariant) variant = read_variant(folder, id, error);
  if (!variant || !check_bindings(session, variant, error))
    return NULL;
  Loaded *loaded = g_new0(Loaded, 1);
  loaded->id = id;
  loaded->variant = g_steal_pointer(&variant);
  loaded->figures = g_ptr_array_new_with_free_func((GDestroyNotify)kd_figure_free);
  kd_watchdog_enter(KD_STEP_COMPILE, session->workspace.job->compile_timeout_s);
  if (session->loaded.length == MAX_LOADED_BUILDS)
    unload(session, g_queue_pop_tail(&session->loaded));
  loaded->timed.kernel = session->backend->load(
      session->device, &(KdBuild){loaded->variant, folder}, loaded->figures, error);
  kd_session_expose_crashes();
  if (loaded->timed.kernel)
    return loaded;
  unload(session, loaded);
  return NULL;
}

static Loaded *take_loaded(KdSession *session, guint id) {
  for (GList *link = session->loaded.head; link; link = link->next) {
    Loaded *loaded = link->data;
    if (loaded->id == id) {
      g_queue_delete_link(&session->loaded, link);
      return loaded;
    }
  }
  return NULL;
}

gboolean kd_session_measure(KdSession *session, const KdMeasureRequest *request, KdReport *report,
                            GError **error) {
  Loaded *loaded = take_loaded(session, request->build);
  if (!loaded)
    loaded = load(session, request->build, error);
  if (!loaded)
    return FALSE;
  g_queue_push_head(&session->loaded, loaded);
  for (guint i = 0; i < loaded->figures->len; i++)
    g_ptr_array_add(report->figures, kd_figure_copy(loaded->figures->pdata[i]));
  return kd_timing_measure(session->data, &loaded->timed, loaded->variant, request,
                           &session->warmed_ms, report, error);
}

void kd_session_release(KdSession *session, guint id) {
  Loaded *loaded = take_loaded(session, id);
  kd_watchdog_enter(KD_STEP_PREPARE, session->workspace.job->compile_timeout_s);
  if (loaded)
    unload(session, loaded);
}
