/* T4 results, as Kernel Tuner, KTT and our own export write them. */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/import-reader.h"

/* NAN for an unknown unit. */
static double count_ms(const char *unit) {
  static const struct {
    const char *name;
    double ms;
  } units[] = {{"seconds", 1e3},     {"s", 1e3},   {"milliseconds", 1},
               {"miliseconds", 1},   {"ms", 1},    {"us", 1e-3},
               {"µs", 1e-3},         {"ns", 1e-6}, {"microseconds", 1e-3},
               {"nanoseconds", 1e-6}};
  for (guint i = 0; i < G_N_ELEMENTS(units); i++)
    if (g_ascii_strcasecmp(unit, units[i].name) == 0)
      return units[i].ms;
  return NAN;
}

static gboolean read_unit(KdImporter *importer, const char *unit, double *ms) {
  if (*unit)
    *ms = count_ms(unit);
  return !isnan(*ms) || kd_scanner_fail(importer->scanner,
                                        _("the time unit “%s” is none of seconds, milliseconds, "
                                          "microseconds and nanoseconds."),
                                        unit);
}

static gboolean is_ready(const cJSON *header) {
  return kd_json_member(header, "metadata") != NULL;
}

static gboolean begin(KdImporter *importer, const cJSON *header) {
  importer->values_are_unordered = TRUE;
  return read_unit(importer, kd_json_string(kd_json_member(header, "metadata"), "timeunit", ""),
                   &importer->ms_per_unit);
}

static void describe(KdRun *run, const cJSON *header) {
  const cJSON *metadata = kd_json_member(header, "metadata");
  run->kernel_name = g_strdup(kd_json_string(metadata, "kernel", NULL));
  run->device->name = g_strdup(kd_json_string(metadata, "device", NULL));
  run->toolchain = g_strdup(kd_json_string(metadata, "toolchain", NULL));
  run->checked = cJSON_IsTrue(kd_json_member(metadata, "checked"));
}

static const char *get_landmark(const KdImporter *importer) {
  return "configuration";
}

/* The first entry names the parameters. */
static KdResult *read_configuration(KdImporter *importer, const cJSON *configuration) {
  if (!cJSON_IsObject(configuration)) {
    kd_scanner_fail(importer->scanner, "%s", _("this entry has no “configuration” object."));
    return NULL;
  }
  const cJSON *member;
  cJSON_ArrayForEach (member, configuration) {
    if (importer->n_results == 0 && !kd_importer_add_parameter(importer, member->string))
      return NULL;
    if (!g_hash_table_contains(importer->positions, member->string)) {
      kd_scanner_fail(importer->scanner,
                      _("this entry has a parameter “%s”, which the first entry lacks."),
                      member->string);
      return NULL;
    }
  }
  return kd_importer_new_result(importer, configuration);
}

/* Kernel Tuner sets "correctness" to 1 even for a failure, so that counts only where it is alone.
 */
static gboolean read_status(KdImporter *importer, KdResult *result, const cJSON *entry) {
  const char *invalidity = kd_json_string(entry, "invalidity", NULL);
  if (!invalidity) {
    if (kd_json_number(entry, "correctness", 1) == 0 ||
        cJSON_IsFalse(kd_json_member(entry, "correctness")))
      result->status = KD_STATUS_CORRECTNESS;
    return TRUE;
  }
  for (guint i = 0; kd_status_names[i]; i++)
    if (g_ascii_strcasecmp(invalidity, kd_status_names[i]) == 0) {
      result->status = i;
      return TRUE;
    }
  return kd_scanner_fail(importer->scanner, _("“%s” is no invalidity that T4 defines."),
                         invalidity);
}

static void read_times(const KdImporter *importer, KdResult *result, const cJSON *times) {
  result->compile_ms =
      importer->ms_per_unit *
      kd_json_number(times, "compilation_time", kd_json_number(times, "compilation", NAN));
  kd_importer_add_samples(importer, result, kd_json_member(times, "runtimes"));
}

static gboolean read_measurements(KdImporter *importer, KdResult *result, const cJSON *list) {
  const cJSON *time = NULL;
  const cJSON *item;
  cJSON_ArrayForEach (item, list) {
    const char *name = kd_json_string(item, "name", NULL);
    if (g_strcmp0(name, "time") == 0)
      time = item;
    else if (name &&
             !kd_importer_add_figure(importer, result, name, kd_json_number(item, "value", NAN)))
      return FALSE;
  }
  double ms_per_unit = importer->ms_per_unit;
  return read_unit(importer, kd_json_string(time, "unit", ""), &ms_per_unit) &&
         kd_importer_settle(importer, result, kd_json_member(time, "value"), ms_per_unit);
}

static KdResult *read_entry(KdImporter *importer, const cJSON *entry) {
  g_autoptr(KdResult) result = read_configuration(importer, kd_json_member(entry, "configuration"));
  if (!result || !read_status(importer, result, entry))
    return NULL;
  result->message = g_strdup(kd_json_string(entry, "message", NULL));
  result->output = g_strdup(kd_json_string(entry, "output", NULL));
  result->compile_log = g_strdup(kd_json_string(entry, "compile_log", NULL));
  kd_importer_set_timestamp(result, entry);
  read_times(importer, result, kd_json_member(entry, "times"));
  if (!read_measurements(importer, result, kd_json_member(entry, "measurements")))
    return NULL;
  return g_steal_pointer(&result);
}

const KdImportFormat kd_t4_format = {"results", '[',      ']',        is_ready,
                                     begin,     describe, read_entry, get_landmark};
