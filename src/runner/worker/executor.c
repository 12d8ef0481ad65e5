#include "runner/worker/executor.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "runner/instruments/power/guardian.h"
#include "runner/watchdog.h"
#include "runner/worker.h"
#include "runner/worker/build.h"
#include "runner/worker/crowding.h"
#include "runner/worker/timing.h"

enum {
  MAX_LOADED_BUILDS = 80, /* more than there are finalists, which are measured in turn */
  /* Some libraries stay mapped once unloaded, and Linux gives a process room for only about 13,000.
   * So a worker makes way for another after this many. */
  MAX_LOADS = 1000,
};

typedef struct {
  guint id;
  KdTimed timed;
  guint n_checks;
} Loaded;

struct KdExecutor {
  const KdOpenJob *open;
  KdData *data;
  KdChecker *checker;
  GQueue loaded; /* of Loaded, the latest used first */
  guint loads;
  KdGuardian *guardian;
  KdTimingState shared;
};

KdExecutor *kd_executor_open(const char *folder, KdJob *job, KdOpened *opened, GError **error) {
  KdExecutor executor = {kd_job_open(job, folder, opened, error)};
  if (!executor.open)
    return NULL;
  gboolean launches = !job->architecture && !job->only_compiles;
  KdOracle *oracle = NULL;
  if (launches && job->workload->reference &&
      !(oracle = kd_oracle_open(executor.open->workspaces, opened, error)))
    return NULL;
  executor.data = kd_data_new(executor.open);
  executor.checker = kd_checker_new(executor.data, oracle);
  executor.guardian = kd_guardian_new(job, opened->device);
  if (launches)
    executor.shared.instruments = kd_instruments_open(job, opened->device);
  return g_memdup2(&executor, sizeof executor);
}

static char *get_build_folder(const KdExecutor *executor, guint id) {
  return g_strdup_printf("%s/builds/%u", executor->open->workspaces->folder, id);
}

gboolean kd_executor_compile(KdExecutor *executor, guint id, const KdSchedule *schedule,
                             KdReport *report, GError **error) {
  if (!kd_workload_takes(executor->open->job->workload, schedule))
    return kd_fail(error, KD_ERROR_RUNNER, _("A configuration does not fit the job's arguments."));
  g_autofree char *folder = get_build_folder(executor, id);
  return kd_schedule_compile(schedule, executor->open, folder, report, error);
}

static void unload(Loaded *loaded) {
  kd_pipeline_free(loaded->timed.pipeline);
  g_clear_pointer(&loaded->timed.changed, g_array_unref);
  g_free(loaded);
}

static Loaded *load(KdExecutor *executor, guint id, GError **error) {
  g_autofree char *folder = get_build_folder(executor, id);
  g_autofree char *path = g_build_filename(folder, KD_SCHEDULE_FILE, NULL);
  KdSchedule *schedule = kd_record_load(&kd_schedule_type, path, error);
  if (!schedule)
    return NULL;
  if (executor->loaded.length == MAX_LOADED_BUILDS)
    unload(g_queue_pop_tail(&executor->loaded));
  executor->loads += schedule->variants->len;
  Loaded loaded = {id, {kd_pipeline_load(executor->open, schedule, folder, error)}};
  return loaded.timed.pipeline ? g_memdup2(&loaded, sizeof loaded) : NULL;
}

static Loaded *take_loaded(KdExecutor *executor, guint id) {
  for (GList *link = executor->loaded.head; link; link = link->next) {
    Loaded *loaded = link->data;
    if (loaded->id == id) {
      g_queue_delete_link(&executor->loaded, link);
      return loaded;
    }
  }
  return NULL;
}

static gboolean set_up_device(KdExecutor *executor, const KdSchedule *schedule, GError **error) {
  gboolean changed = FALSE;
  kd_watchdog_enter(KD_ACTIVITY_PREPARE, executor->open->job->compile_timeout_s);
  gboolean ok = kd_guardian_apply(executor->guardian, schedule, &changed, error);
  /* New clocks take hold under load. */
  if (changed)
    executor->shared.warmed_ms = 0;
  return ok;
}

static gboolean measure(KdExecutor *executor, const KdMeasureRequest *request, KdReport *report,
                        GError **error) {
  Loaded *loaded = take_loaded(executor, request->build);
  if (!loaded)
    loaded = load(executor, request->build, error);
  report->is_workers_last = executor->loads >= MAX_LOADS;
  if (!loaded)
    return FALSE;
  g_queue_push_head(&executor->loaded, loaded);
  if (request->only_loads)
    return TRUE;
  KdPipeline *pipeline = loaded->timed.pipeline;
  kd_figures_merge(report->figures, pipeline->figures);
  g_auto(KdChecking) checking = {executor->checker, pipeline, request, loaded->n_checks++};
  KdCrowding crowding = request->watches_crowding ? kd_crowding_read() : (KdCrowding){0};
  gboolean ok = set_up_device(executor, pipeline->schedule, error) &&
                kd_timing_measure(executor->data, &loaded->timed, &checking, &executor->shared,
                                  report, error);
  if (request->watches_crowding)
    report->crowded_ms = kd_crowding_get_lost_ms(crowding);
  kd_pipeline_unbind(pipeline);
  return ok;
}

gboolean kd_executor_measure(KdExecutor *executor, const KdMeasureRequest *request,
                             KdReport *report, GError **error) {
  g_autoptr(GError) fault = NULL;
  if (measure(executor, request, report, &fault))
    return TRUE;
  if (kd_data_recover(executor->data, fault)) {
    g_clear_error(&fault);
    g_array_set_size(report->samples_ms, 0);
    if (measure(executor, request, report, &fault))
      return TRUE;
    kd_data_recover(executor->data, fault);
  }
  g_propagate_error(error, g_steal_pointer(&fault));
  return FALSE;
}

void kd_executor_release(KdExecutor *executor, guint id) {
  Loaded *loaded = take_loaded(executor, id);
  if (loaded)
    unload(loaded);
}
