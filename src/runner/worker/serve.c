/* The worker's side of the conversation. */

#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "protocol/message.h"
#include "runner/backends/backend.h"
#include "runner/backends/host/opened-files.h"
#include "runner/backends/inputs.h"
#include "runner/diagnosis.h"
#include "runner/instruments/counters/ncu.h"
#include "runner/instruments/sensors/sensor.h"
#include "runner/sanitizer/sanitizer.h"
#include "runner/watchdog.h"
#include "runner/worker.h"
#include "runner/worker/executor.h"
#include "runner/worker/workspace.h"

/* Drivers take seconds to wake several GPUs; one that takes this long has hung. */
#define LIST_DEVICES_LIMIT_S 60.0

typedef struct {
  const char *folder;
  FILE *answers;
  KdExecutor *executor;
  const KdJob *job; /* the executor's */
} Worker;

/* The supervisor is gone. Leaving alone would close the lifeline before it could end the rest of
 * the group, and exit handlers of drivers and kernels can hang. */
G_NORETURN static void leave(void) {
  kill(-getpid(), SIGKILL);
  _exit(EXIT_FAILURE);
}

static void answer(const Worker *worker, KdMessageKind kind, guint id, gconstpointer body) {
  g_autofree char *line = kd_message_encode(kind, id, body);
  /* The supervisor attaches to an answer what was printed before it. */
  fflush(NULL);
  kd_watchdog_enter(KD_ACTIVITY_IDLE, 0);
  if (fputs(line, worker->answers) < 0 || fflush(worker->answers) != 0)
    leave();
}

static void answer_error(const Worker *worker, guint id, const GError *error) {
  KdErrorBody failure = {error->domain == KD_ERROR ? error->code : KD_ERROR_RUNNER, error->message};
  answer(worker, KD_MESSAGE_ERROR, id, &failure);
}

static void match_sensor(KdDevice *device) {
  KdSensorTarget target = {.is_cpu = device->is_cpu, .pci_address = device->pci_address};
  kd_sensor_describe(&target, &device->sensor, &device->sensor_problem);
}

static gboolean list_devices(const Worker *worker, KdLanguage language) {
  kd_watchdog_enter(KD_ACTIVITY_PREPARE, LIST_DEVICES_LIMIT_S);
  g_autoptr(KdInventory) inventory = kd_inventory_new();
  kd_backends_find(language)->list_devices(inventory);
  for (guint i = 0; i < inventory->devices->len; i++)
    match_sensor(inventory->devices->pdata[i]);
  answer(worker, KD_MESSAGE_DEVICES, language, inventory);
  return TRUE;
}

static gboolean open_job(Worker *worker, KdMessage *request, GError **error) {
  g_autoptr(KdOpened) opened = kd_opened_new();
  worker->job = request->body;
  worker->executor =
      kd_executor_open(worker->folder, g_steal_pointer(&request->body), opened, error);
  if (!worker->executor)
    return FALSE;
  answer(worker, KD_MESSAGE_OPENED, request->id, opened);
  return TRUE;
}

static KdCause find_cause(const GError *fault, const KdReport *report, gboolean was_compiling) {
  KdStatus status = KD_FAULT_STATUS(fault->code);
  if (KD_FAULT_CAUSE(fault->code) != KD_CAUSE_NONE)
    return KD_FAULT_CAUSE(fault->code);
  if (status != KD_STATUS_COMPILE)
    return kd_status_get_usual_cause(status);
  return kd_diagnose_build(fault->message, report->log,
                           was_compiling ? KD_CAUSE_BUILD : KD_CAUSE_SOURCE);
}

/* Every later build would fail too. */
static gboolean fail_for_want_of_room(const Worker *worker, const char *message, GError **error) {
  return kd_fail(
      error, KD_ERROR_RUNNER,
      _("A build could not be written in %s, or in the driver’s cache. Make room, or set TMPDIR to "
        "another folder.\n%s"),
      worker->folder, message);
}

/* The lowest free descriptor is always handed out first, so leaked ones fill the table in order. */
static gboolean has_filled_descriptors(double share) {
  return fcntl((int)(share * (double)sysconf(_SC_OPEN_MAX)) - 1, F_GETFD) >= 0;
}

/* A kernel that leaves files open must neither starve the next one nor end the run. */
static void check_descriptors(KdReport *report, GError **failure) {
  report->is_workers_last |= has_filled_descriptors(0.5);
  if (*failure && (*failure)->domain != KD_FAULT && has_filled_descriptors(1)) {
    g_clear_error(failure);
    g_set_error_literal(failure, KD_FAULT, KD_STATUS_RUNTIME,
                        _("The kernel left files open until no more could be opened."));
  }
}

static gboolean evaluate(const Worker *worker, const KdMessage *request, GError **error) {
  double start_ms = kd_clock_ms();
  g_autoptr(KdReport) report = kd_report_new();
  g_autoptr(GError) failure = NULL;
  kd_inputs_begin();
  if (request->kind == KD_MESSAGE_COMPILE)
    kd_executor_compile(worker->executor, request->id, request->body, report, &failure);
  else if (worker->job->is_sanitized)
    kd_sanitizer_examine(worker->folder, worker->job, request->body, report, &failure);
  else if (kd_ncu_is_needed(worker->job))
    kd_ncu_profile(worker->folder, worker->job, request->body, report, &failure);
  else
    kd_executor_measure(worker->executor, request->body, report, &failure);
  gboolean was_compiling = request->kind == KD_MESSAGE_COMPILE;
  if (!was_compiling)
    check_descriptors(report, &failure);
  if (failure && failure->domain != KD_FAULT) {
    if (was_compiling && kd_diagnose_build(failure->message, NULL, KD_CAUSE_NONE) == KD_CAUSE_DISK)
      return fail_for_want_of_room(worker, failure->message, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  if (failure) {
    report->status = KD_FAULT_STATUS(failure->code);
    report->cause = find_cause(failure, report, was_compiling);
    report->message = g_strdup(failure->message);
    g_clear_pointer(&report->digest, g_free);
  }
  if (was_compiling && report->cause == KD_CAUSE_DISK)
    return fail_for_want_of_room(worker, report->log ? report->log : report->message, error);
  kd_opened_files_add_inputs();
  kd_inputs_report(report->dependencies);
  report->elapsed_ms = kd_clock_ms() - start_ms;
  answer(worker, KD_MESSAGE_REPORT, request->id, report);
  return TRUE;
}

static gboolean survey(const Worker *worker, const KdMessage *request) {
  const GPtrArray *names = ((const KdSurvey *)request->body)->names;
  g_autoptr(KdReport) report = kd_report_new();
  kd_watchdog_enter(KD_ACTIVITY_PREPARE, worker->job->compile_timeout_s);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *digest = kd_inputs_digest(names->pdata[i]);
    kd_dependencies_add(report->dependencies, names->pdata[i], digest);
  }
  answer(worker, KD_MESSAGE_REPORT, request->id, report);
  return TRUE;
}

static gboolean serve(Worker *worker, KdMessage *request, GError **error) {
  KdMessageKind kind = request->kind;
  if (kind == KD_MESSAGE_LIST_DEVICES)
    return list_devices(worker, request->id);
  if (kind == KD_MESSAGE_OPEN && !worker->executor)
    return open_job(worker, request, error);
  if ((kind == KD_MESSAGE_COMPILE || kind == KD_MESSAGE_MEASURE) && worker->executor)
    return evaluate(worker, request, error);
  if (kind == KD_MESSAGE_SURVEY && worker->executor)
    return survey(worker, request);
  if (kind != KD_MESSAGE_RELEASE)
    return kd_fail(error, KD_ERROR_RUNNER, _("A worker was sent a message out of turn."));
  if (worker->executor)
    kd_executor_release(worker->executor, request->id);
  kd_watchdog_enter(KD_ACTIVITY_IDLE, 0);
  return TRUE;
}

int kd_worker_main(const char *folder) {
  FILE *requests = fdopen(KD_WORKER_READ_FD, "r");
  Worker worker = {folder, fdopen(KD_WORKER_WRITE_FD, "w")};
  if (!requests || !worker.answers)
    return EXIT_FAILURE;
  kd_expose_crashes();
  /* So that a kernel's last words survive its crash. */
  setvbuf(stdout, NULL, _IOLBF, 0);

  char *line = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&line, &capacity, requests)) > 0;) {
    g_auto(KdMessage) request = {0};
    g_autoptr(GError) error = NULL;
    if (!kd_message_decode(line, length, &request, &error) || !serve(&worker, &request, &error))
      answer_error(&worker, request.id, error);
  }
  leave();
}
