#pragma once

/* Runs an application with the tap in it, and says what it launched. */

#include "capture/kernels.h"

#define KD_CAPTURE_USUAL_LIMIT_MIB 4096

typedef struct {
  GStrv command;
  char *directory;                     /* to run it in, or NULL */
  char *output;                        /* the folder for the projects; it is made if need be */
  GStrv kernels;                       /* or NULL for the costliest few */
  guint64 launches[KD_LEDGER_CHOICES]; /* numbers from 1; with none, the costliest kind of launch */
  guint n_launches;
  char *source;    /* for CUDA, and for OpenCL programs that come as binaries; or NULL */
  GStrv options;   /* to compile that with; or NULL */
  guint limit_mib; /* 0 is the usual one */
  gboolean prints_to_stderr;
} KdCaptureRequest;

void kd_capture_request_clear(KdCaptureRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdCaptureRequest, kd_capture_request_clear)

typedef struct {
  const KdCaptureRequest *request;
  int exit_status;     /* the application's, as a shell gives it */
  GPtrArray *kernels;  /* of KdCapturedKernel, the costliest first */
  GPtrArray *problems; /* of strings: those that are no one kernel's */
  char *folder;        /* holds the snapshots, and goes when this is freed */
} KdCapture;

void kd_capture_free(KdCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdCapture, kd_capture_free)

/* Blocks until the application ends, which `stop` asks it to. Only a failure to start it is an
 * error. The request must outlive the result. */
KdCapture *kd_capture_run(const KdCaptureRequest *request, GCancellable *stop, GError **error);
