#include "app/code/compiled-code.h"

#include <glib/gi18n.h>

#include "app/targets/runner-task.h"
#include "app/task.h"
#include "base/error.h"
#include "t1/t1.h"

static void free_order(gpointer data) {
  KdCodeOrder *order = data;
  g_strfreev(order->settings);
  g_free(order->architecture);
  kd_tune_options_clear(&order->options);
  g_clear_pointer(&order->project, kd_project_free);
  g_clear_pointer(&order->run, kd_run_free);
  g_free(order->results_path);
  g_free(order->project_path);
  g_clear_pointer(&order->allowed, g_ptr_array_unref);
  g_free(order);
}

static void clear_code(gpointer data) {
  KdCompiledCode *code = data;
  g_clear_pointer(&code->single, kd_single_free);
  g_clear_pointer(&code->stored, kd_run_sources_free);
  g_hash_table_unref(code->mixes);
}

KdCompiledCode *kd_compiled_code_ref(KdCompiledCode *code) {
  return g_atomic_rc_box_acquire(code);
}

void kd_compiled_code_unref(KdCompiledCode *code) {
  g_atomic_rc_box_release_full(code, clear_code);
}

/* The user approved the open project's commands, and a snapshot may name others. */
static gboolean check_commands(const KdCodeOrder *order, GCancellable *cancellable,
                               GError **error) {
  g_autoptr(KdPlan) plan = kd_project_read_plan(order->project, NULL, cancellable, error);
  for (guint i = 0; plan && i < plan->commands->len; i++)
    if (!g_ptr_array_find_with_equal_func(order->allowed, plan->commands->pdata[i], g_str_equal,
                                          NULL))
      return kd_fail(error, KD_ERROR_INPUT,
                     _("This run needs the command “%s”, which the open project does not name. "
                       "Restore the run from the Runs view to approve it."),
                     (const char *)plan->commands->pdata[i]);
  return plan != NULL;
}

static gboolean load_project(KdCodeOrder *order, KdCompiledCode *code, GCancellable *cancellable,
                             GError **error) {
  g_autoptr(KdStore) store = kd_store_open(order->results_path, KD_STORE_READ, error);
  code->stored = store ? kd_run_sources_load_project(store, order->run, error) : NULL;
  order->project =
      code->stored ? kd_run_sources_to_project(code->stored, order->project_path, error) : NULL;
  return order->project && check_commands(order, cancellable, error);
}

static KdSingle *compile_for(GTask *task, char *device, GError **error) {
  const KdCodeOrder *order = g_task_get_task_data(task);
  KdTuneOptions options = {
      .device = device, .runners = order->options.runners, .size = order->options.size};
  KdSingleRequest request = {order->settings, .only_compiles = TRUE,
                             .architecture = order->architecture, .emit = KD_EMIT_INSPECTION};
  return kd_single_run(order->project, &options, &request,
                       &(KdTuneObserver){.progress = kd_runner_task_report_progress}, task,
                       g_task_get_cancellable(task), error);
}

/* A run that was made on another computer may name a device that this one lacks. */
static KdSingle *compile(GTask *task, GError **error) {
  const KdCodeOrder *order = g_task_get_task_data(task);
  const KdDevice *measured = order->run ? order->run->device : NULL;
  KdSingle *single = compile_for(task, measured ? measured->id : order->options.device, error);
  if (!measured || order->options.runners || !g_error_matches(*error, KD_ERROR, KD_ERROR_DEVICE))
    return single;
  g_clear_error(error);
  return compile_for(task, NULL, error);
}

static void count_mixes(KdCompiledCode *code) {
  for (guint i = 0; i < code->single->inspections->len; i++) {
    const KdInspection *inspection = code->single->inspections->pdata[i];
    for (guint j = 0; j < inspection->listings->len; j++) {
      KdListing *listing = inspection->listings->pdata[j];
      KdMix mix = kd_mix_count(listing);
      if (mix.instructions > 0)
        g_hash_table_insert(code->mixes, listing, g_memdup2(&mix, sizeof mix));
    }
  }
}

static void make_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  KdCodeOrder *order = data;
  GError *error = NULL;
  KdCompiledCode *code = g_atomic_rc_box_new0(KdCompiledCode);
  code->mixes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  if ((order->project || load_project(order, code, cancellable, &error)) &&
      (code->single = compile(task, &error)))
    count_mixes(code);
  kd_task_return(task, code, (GDestroyNotify)kd_compiled_code_unref, error);
}

void kd_compiled_code_make_async(KdCodeOrder order, GtkLabel *waiting, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = kd_runner_task_new(waiting, cancellable, callback, data);
  g_task_set_task_data(task, g_memdup2(&order, sizeof order), free_order);
  g_task_run_in_thread(task, make_in_thread);
}

KdCompiledCode *kd_compiled_code_make_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}

gboolean kd_compiled_code_is_whole(const KdCompiledCode *code) {
  const GPtrArray *inspections = code->single->inspections;
  const KdInspection *last = inspections->len ? inspections->pdata[inspections->len - 1] : NULL;
  return last && kd_listings_find_lowest(last->listings);
}

static const KdInspection *get_inspection(const KdCompiledCode *code, KdCodePart part) {
  if (!code || code->single->inspections->len == 0)
    return NULL;
  const GPtrArray *inspections = code->single->inspections;
  return part.step ? kd_inspections_find(inspections, part.step) : inspections->pdata[0];
}

const KdListing *kd_compiled_code_get_listing(const KdCompiledCode *code, KdCodePart part) {
  const KdInspection *inspection = get_inspection(code, part);
  if (!inspection)
    return NULL;
  return part.kind ? kd_listings_find(inspection->listings, part.kind)
                   : kd_listings_find_lowest(inspection->listings);
}

KdCodeSide kd_compiled_code_get_side(const KdCompiledCode *code, KdCodePart part) {
  if (g_strcmp0(part.kind, "source") == 0)
    part.kind = NULL;
  const KdListing *listing = kd_compiled_code_get_listing(code, part);
  return (KdCodeSide){get_inspection(code, part),
                      listing ? g_hash_table_lookup(code->mixes, listing) : NULL};
}
