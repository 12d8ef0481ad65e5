#include "model/job.h"

#include "record/field.h"

static const char *const check_names[] = {"none", "verify", "record", "spot", NULL};

/* clang-format off */
KD_DEFINE_RECORD(KdJob, kd_job,
  KD_FIELD_OF(KdJob, workload, RECORD, kd_workload),
  KD_FIELD(KdJob, device, STRING),
  KD_FIELD(KdJob, launch_timeout_s, DOUBLE),
  KD_FIELD(KdJob, compile_timeout_s, DOUBLE),
  KD_FIELD(KdJob, compile_jobs, UINT),
  KD_FIELD(KdJob, flushes_cache, BOOLEAN),
  KD_FIELD(KdJob, architecture, OPTIONAL_STRING),
  KD_FIELD(KdJob, meter, STRINGS),
  KD_FIELD(KdJob, may_change_device, BOOLEAN),
  KD_FIELD(KdJob, only_compiles, BOOLEAN),
  KD_FIELD(KdJob, is_sanitized, BOOLEAN),
  KD_FIELD(KdJob, is_profiled, BOOLEAN),
  KD_FIELD(KdJob, tuned_types, UINT),
  KD_FIELD(KdJob, measures_error, BOOLEAN),
  KD_FIELD(KdJob, keeps_builds, BOOLEAN),
  KD_FIELD_OF(KdJob, probe, OPTIONAL_RECORD, kd_schedule))

KD_DEFINE_RECORD(KdSampling, kd_sampling,
  KD_FIELD(KdSampling, min_samples, UINT),
  KD_FIELD(KdSampling, max_samples, UINT),
  KD_FIELD(KdSampling, precision, DOUBLE),
  KD_FIELD(KdSampling, max_ms, DOUBLE),
  KD_FIELD(KdSampling, loser_ms, DOUBLE))

KD_DEFINE_RECORD(KdMeasureRequest, kd_measure_request,
  KD_FIELD(KdMeasureRequest, build, UINT),
  KD_FIELD_NAMED(KdMeasureRequest, check, check_names),
  KD_FIELD_OF(KdMeasureRequest, sampling, EMBEDDED, kd_sampling),
  KD_FIELD(KdMeasureRequest, sends_arrays, BOOLEAN),
  KD_FIELD(KdMeasureRequest, sends_mismatches, BOOLEAN),
  KD_FIELD(KdMeasureRequest, measures_power, BOOLEAN),
  KD_FIELD(KdMeasureRequest, glances_at_power, BOOLEAN),
  KD_FIELD(KdMeasureRequest, lingers, BOOLEAN),
  KD_FIELD(KdMeasureRequest, sensor_lag_s, DOUBLE),
  KD_FIELD(KdMeasureRequest, only_loads, BOOLEAN),
  KD_FIELD(KdMeasureRequest, checks_for_ms, DOUBLE),
  KD_FIELD(KdMeasureRequest, swaps_cache, BOOLEAN),
  KD_FIELD(KdMeasureRequest, watches_crowding, BOOLEAN),
  KD_FIELD(KdMeasureRequest, sends_profile, BOOLEAN),
  KD_FIELD(KdMeasureRequest, times_check, BOOLEAN))
/* clang-format on */
