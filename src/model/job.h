#pragma once

/* What a runner is asked to do with a workload. The structs are records. */

#include "model/workload.h"
#include "stats/sampler.h"

/* Compilers at once. Four descriptors each, which stays under the usual limit of 1024. */
#define KD_MOST_COMPILERS 240

/* What all configurations of a run have in common. */
typedef struct {
  KdWorkload *workload;
  char *device; /* a KdDevice's id */
  double launch_timeout_s;
  double compile_timeout_s;
  guint compile_jobs;     /* most compilers at once */
  gboolean flushes_cache; /* the GPU's L2, before each timed launch */
  char *architecture;     /* "sm_90": compile for this, with no device, and never launch */
  /* Of strings: a command that prints watts, in place of the device's own sensor. Or empty. */
  GPtrArray *meter;
  gboolean may_change_device; /* the user allows clocks and power limits to be set */
  gboolean only_compiles;     /* set by the runner, for workers that need no sensor or reference */
  gboolean is_sanitized; /* arrays have their exact size and no guards, for a sanitizer to watch */
  gboolean is_profiled;  /* a measure request counts events in place of timing */
  KdSchedule *probe;     /* what the runner tries to choose a compiler by; or NULL */
  guint tuned_types;     /* the set of reals that parameters can give to arguments */
  gboolean measures_error; /* checks report the error figures */
  gboolean keeps_builds;   /* a later job on the same runner may ask for the same ones */
} KdJob;
KD_DECLARE_RECORD(KdJob, kd_job)

#define KD_PROFILE_FILE "profile.ncu-rep"

typedef enum {
  KD_CHECK_NONE,
  KD_CHECK_VERIFY, /* outputs, read-only inputs and guard bytes, on each set of data */
  /* First calibrates on this build as the baseline, which decides the data, the tolerances and the
   * outputs that have no other right values. */
  KD_CHECK_RECORD,
  KD_CHECK_SPOT, /* as KD_CHECK_VERIFY, but only the one launch ahead of the samples */
} KdCheck;

extern const KdRecordType kd_sampling_type;

typedef struct {
  guint build; /* the id of the compile request */
  KdCheck check;
  KdSampling sampling; /* max_samples may be 0, to launch and check only */
  /* Sends FILE messages ahead of the report, even if the check fails: "2.npy" is the third argument
   * after the first launch or one that fails, "2.expected.npy" what it should be, and "2.wrong.npy"
   * has a KdMismatch for each of its numbers. */
  gboolean sends_arrays;
  gboolean sends_mismatches; /* of those, only each "wrong" file, and only if the check fails */
  /* Keeps launching for as long as the sensor needs. Otherwise any reading of power is rough. */
  gboolean measures_power;
  gboolean glances_at_power; /* keeps launching until the sensor first tells of this kernel */
  gboolean lingers;          /* and on towards a full window, until it is hurried */
  double sensor_lag_s;       /* from an earlier report, or 0 */
  gboolean only_loads;       /* gets the build ready for a later request, and launches nothing */
  double checks_for_ms;      /* keeps launching and checking for this long */
  gboolean swaps_cache;      /* does the opposite of the job's `flushes_cache` */
  gboolean
      times_check; /* the checked launch will do as the only sample, unless it is a first one */
  gboolean watches_crowding; /* asks for the report's `crowded_ms` */
  gboolean sends_profile; /* as a FILE message named KD_PROFILE_FILE, if the profiler writes one */
} KdMeasureRequest;
KD_DECLARE_RECORD(KdMeasureRequest, kd_measure_request)

static inline gboolean kd_measure_request_sends_files(const KdMeasureRequest *request) {
  return request->sends_arrays || request->sends_mismatches || request->sends_profile;
}

/* How an output's number is wrong. A complex one is flagged at its real part. */
typedef enum {
  KD_MISMATCH_NONE,
  KD_MISMATCH_VALUE,
  KD_MISMATCH_NOT_FINITE,
  KD_MISMATCH_UNWRITTEN, /* it holds what it did before the launch */
  KD_N_MISMATCHES,
} KdMismatch;
