#include "runner/worker/reference.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "runner/watchdog.h"
#include "runner/worker/check.h"
#include "runner/worker/timing.h"
#include "runner/worker/workspace.h"

enum {
  /* A plain loop on one core may stand for a GPU's kernel. */
  PATIENCE_FACTOR = 20,
  /* Sets of outputs on disk. Sizes and scalars can differ in every configuration. */
  SHELVES = 16,
};

struct KdReferee {
  KdJob *job;
  KdVariant *variant;
  KdWorkspace workspace;
  const KdBackend *backend;
  gpointer device;
  gboolean is_compiled;
};

static KdArgument *adapt_argument(const KdArgument *original, gboolean moves_to_host) {
  KdArgument *argument = kd_argument_copy(original);
  g_clear_pointer(&argument->expected, kd_fill_free);
  if (!moves_to_host)
    return argument;
  g_clear_pointer(&argument->texture, kd_texture_free);
  if (argument->memory == KD_MEMORY_SYMBOL || argument->memory == KD_MEMORY_TEXTURE)
    argument->memory = KD_MEMORY_VECTOR;
  else if (argument->memory == KD_MEMORY_LOCAL)
    argument->memory = KD_MEMORY_NULL;
  return argument;
}

static KdJob *adapt_job(const KdJob *tuned) {
  KdJob *job = kd_job_copy(tuned->reference->job);
  gboolean moves_to_host =
      kd_language_is_host(job->language) && !kd_language_is_host(tuned->language);
  g_free(job->device);
  job->device = g_strdup(moves_to_host ? "cpu" : tuned->device);
  g_free(job->directory);
  job->directory = g_strdup(tuned->directory);
  job->check_against_recorded = FALSE;
  job->compile_timeout_s = tuned->compile_timeout_s;
  job->launch_timeout_s = PATIENCE_FACTOR * tuned->launch_timeout_s;
  g_ptr_array_set_size(job->arguments, 0);
  for (guint i = 0; i < tuned->arguments->len; i++)
    g_ptr_array_add(job->arguments, adapt_argument(tuned->arguments->pdata[i], moves_to_host));
  return job;
}

static gboolean blame(const KdJob *job, const GError *cause, GError **error) {
  return kd_fail(error, KD_ERROR_INPUT, _("The reference kernel in %s failed: %s"),
                 job->source_label, cause->message);
}

KdReferee *kd_referee_open(const KdWorkspace *workspace, KdOpened *opened, GError **error) {
  KdReferee *referee = g_new0(KdReferee, 1);
  referee->job = adapt_job(workspace->job);
  g_autoptr(KdOpened) own = kd_opened_new();
  g_autoptr(GError) cause = NULL;
  referee->device = kd_workspace_open(&referee->workspace, workspace->folder, referee->job,
                                      &referee->backend, own, &cause);
  if (!referee->device) {
    blame(referee->job, cause, error);
    kd_workspace_clear(&referee->workspace);
    kd_job_free(referee->job);
    g_free(referee);
    return NULL;
  }
  referee->variant = kd_variant_copy(workspace->job->reference->variant);
  g_autofree char *tuned = opened->toolchain;
  opened->toolchain = g_strconcat(tuned, "\nreference:\n", own->toolchain, NULL);
  return referee;
}

/* Local memory goes with the shape of a launch, so the reference keeps its own. */
static void take_bindings(KdReferee *referee, const KdJob *tuned, const KdVariant *variant) {
  GPtrArray *bindings = referee->variant->bindings;
  for (guint i = 0; i < variant->bindings->len; i++) {
    const KdArgument *argument = tuned->arguments->pdata[i];
    if (i == bindings->len) {
      g_ptr_array_add(bindings, kd_binding_copy(variant->bindings->pdata[i]));
    } else if (argument->memory != KD_MEMORY_LOCAL) {
      kd_binding_free(bindings->pdata[i]);
      bindings->pdata[i] = kd_binding_copy(variant->bindings->pdata[i]);
    }
  }
  g_ptr_array_set_size(bindings, (int)variant->bindings->len);
}

static gboolean make_folder(const char *path, GError **error) {
  return g_mkdir_with_parents(path, 0700) == 0 ||
         kd_fail(error, KD_ERROR_RUNNER, _("The runner could not write %s: %s"), path,
                 g_strerror(errno));
}

static gboolean launch(const KdReferee *referee, gpointer kernel, const KdData *tuned,
                       KdReport *report, GError **error) {
  g_autoptr(KdData) data = kd_data_new(&referee->workspace, referee->backend, referee->device);
  data->lender = tuned;
  g_free(data->recorded);
  data->recorded = g_strdup(tuned->refereed);
  return kd_data_reset(data, referee->variant, error) &&
         kd_timing_launch_quietly(data, kernel, error) &&
         kd_check_launch(data, KD_CHECK_RECORD, report, error);
}

static gboolean run(KdReferee *referee, const KdData *tuned, GError **error) {
  const KdBackend *backend = referee->backend;
  g_autofree char *folder =
      g_build_filename(referee->workspace.folder, "builds", "reference", NULL);
  const KdBuild build = {referee->variant, folder};
  g_autoptr(KdReport) report = kd_report_new();
  kd_watchdog_enter(KD_STEP_COMPILE, referee->job->compile_timeout_s);
  if (!make_folder(folder, error) || !make_folder(tuned->refereed, error) ||
      (!referee->is_compiled && !backend->compile(referee->device, &build, report, error)))
    return FALSE;
  referee->is_compiled = TRUE;
  gpointer kernel = backend->load(referee->device, &build, report->figures, error);
  kd_expose_crashes();
  if (!kernel)
    return FALSE;
  gboolean ok = launch(referee, kernel, tuned, report, error);
  backend->unload(kernel);
  return ok;
}

gboolean kd_referee_consult(KdReferee *referee, KdData *data, const KdVariant *variant,
                            GError **error) {
  take_bindings(referee, data->workspace->job, variant);
  g_autoptr(cJSON) json = kd_record_to_json(&kd_variant_type, referee->variant);
  g_autofree char *label = kd_json_print(json, FALSE);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, label, -1);
  g_free(data->refereed);
  data->refereed =
      g_strdup_printf("%s/reference/%u", data->workspace->folder, g_str_hash(digest) % SHELVES);
  g_autofree char *label_path = g_build_filename(data->refereed, "variant.json", NULL);
  g_autofree char *shelved = NULL;
  if (g_file_get_contents(label_path, &shelved, NULL, NULL) && g_str_equal(shelved, label))
    return TRUE;

  /* The label is written last, so that a shelf which a lost worker half filled is never read. */
  g_unlink(label_path);
  g_autoptr(GError) cause = NULL;
  kd_watchdog_set_reference(KD_REFERENCE_RUNNING);
  if (!run(referee, data, &cause))
    return blame(referee->job, cause, error);
  if (!g_file_set_contents_full(label_path, label, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
    return FALSE;
  kd_watchdog_set_reference(KD_REFERENCE_DONE);
  return TRUE;
}
