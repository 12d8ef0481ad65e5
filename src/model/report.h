#pragma once

/* What a runner answers. These structs are records too. */

#include "model/device.h"
#include "model/failure.h"
#include "model/figure.h"
#include "model/job.h"

/* Something on the runner's machine that a build read or ran, and that the tuner did not send. */
typedef struct {
  char *name;   /* means something only to a runner: usually a path */
  char *digest; /* of its contents; NULL if it is not there */
} KdDependency;
KD_DECLARE_RECORD(KdDependency, kd_dependency)
/* `dependencies` is an array of KdDependency. Copies the strings. */
void kd_dependencies_add(GPtrArray *dependencies, const char *name, const char *digest);

/* What a sanitizer found at one place. */
typedef struct {
  char *message; /* one line, without what differs between occurrences */
  char *file;    /* as the project names it, or NULL */
  guint line;    /* both count from 1, and are 0 if unknown */
  guint column;
  char *other_file; /* of a race: where the other access is. Or NULL */
  guint other_line;
  guint count;  /* of reports */
  char *report; /* the first of them, in the tool's words */
} KdDefect;
KD_DECLARE_RECORD(KdDefect, kd_defect)

/* The answer to a compile or measure request. A kernel's failure is one of these, not an error. */
typedef struct {
  KdStatus status;
  KdCause cause;
  char *message;       /* of a failure: one line with the cause */
  char *log;           /* what the compiler or the kernel printed, or NULL */
  double elapsed_ms;   /* wall time of the request */
  double glance_ms;    /* the part of that which went into a rough reading of power */
  double crowded_ms;   /* the part in which other programs had the processor, if that was asked */
  double sensor_lag_s; /* how late the sensor shows a change of load, if this request found out */
  double check_ms;     /* wall time of resetting and judging for one checked launch, or 0 */
  double checked_ms;   /* that launch's time, if it is long enough to serve as a sample; or 0 */
  GArray *samples_ms;  /* of double */
  GPtrArray *figures;  /* of KdFigure */
  char *digest;        /* of a build, or of the outputs that KD_CHECK_RECORD kept. Or NULL */
  char *code;          /* what the variant's `emit` asked for */
  GArray *power_trace; /* of double: seconds from the start and watts, in turn */
  GArray *throttled;   /* of double: the positions of samples taken while the device throttled */
  GPtrArray *notes;    /* of strings: what the check found out that the user should read */
  char *check_method; /* of a baseline: its data and tolerances, a sentence on each line. Or NULL */
  GPtrArray *dependencies;  /* of KdDependency: of this request's builds and launches */
  char *sanitizer;          /* of a job that `is_sanitized`: the tool that watched the launch */
  GPtrArray *inspections;   /* of KdInspection: one for each variant that asked for it */
  char *profiler;           /* of a job that `is_profiled`: the tool that counted */
  GPtrArray *defects;       /* of KdDefect: what it found */
  gboolean is_workers_last; /* asks the supervisor for a new worker */
} KdReport;
KD_DECLARE_RECORD(KdReport, kd_report)
