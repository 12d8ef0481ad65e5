#include "model/report.h"

#include "model/inspection.h"
#include "record/field.h"

void kd_dependencies_add(GPtrArray *dependencies, const char *name, const char *digest) {
  g_ptr_array_add(dependencies, kd_dependency_copy(&(KdDependency){(char *)name, (char *)digest}));
}

/* clang-format off */
KD_DEFINE_RECORD(KdDependency, kd_dependency,
  KD_FIELD(KdDependency, name, STRING),
  KD_FIELD(KdDependency, digest, OPTIONAL_STRING))

KD_DEFINE_RECORD(KdDefect, kd_defect,
  KD_FIELD(KdDefect, message, STRING),
  KD_FIELD(KdDefect, file, OPTIONAL_STRING),
  KD_FIELD(KdDefect, line, UINT),
  KD_FIELD(KdDefect, column, UINT),
  KD_FIELD(KdDefect, other_file, OPTIONAL_STRING),
  KD_FIELD(KdDefect, other_line, UINT),
  KD_FIELD(KdDefect, count, UINT),
  KD_FIELD(KdDefect, report, STRING))

KD_DEFINE_RECORD(KdReport, kd_report,
  KD_FIELD_NAMED(KdReport, status, kd_status_names),
  KD_FIELD_OPTIONAL_NAMED(KdReport, cause, kd_cause_names),
  KD_FIELD(KdReport, message, OPTIONAL_STRING),
  KD_FIELD(KdReport, log, OPTIONAL_STRING),
  KD_FIELD(KdReport, elapsed_ms, DOUBLE),
  KD_FIELD(KdReport, glance_ms, DOUBLE),
  KD_FIELD(KdReport, crowded_ms, DOUBLE),
  KD_FIELD(KdReport, sensor_lag_s, DOUBLE),
  KD_FIELD(KdReport, check_ms, DOUBLE),
  KD_FIELD(KdReport, checked_ms, DOUBLE),
  KD_FIELD(KdReport, samples_ms, DOUBLES),
  KD_FIELD_OF(KdReport, figures, RECORDS, kd_figure),
  KD_FIELD(KdReport, digest, OPTIONAL_STRING),
  KD_FIELD(KdReport, is_workers_last, BOOLEAN),
  KD_FIELD(KdReport, code, OPTIONAL_STRING),
  KD_FIELD_OF(KdReport, inspections, RECORDS, kd_inspection),
  KD_FIELD(KdReport, power_trace, DOUBLES),
  KD_FIELD(KdReport, throttled, DOUBLES),
  KD_FIELD_OF(KdReport, dependencies, RECORDS, kd_dependency),
  KD_FIELD(KdReport, sanitizer, OPTIONAL_STRING),
  KD_FIELD(KdReport, profiler, OPTIONAL_STRING),
  KD_FIELD_OF(KdReport, defects, RECORDS, kd_defect),
  KD_FIELD(KdReport, check_method, OPTIONAL_STRING),
  KD_FIELD(KdReport, notes, STRINGS))
/* clang-format on */
