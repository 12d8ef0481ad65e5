#include "runner/sensors/sensor.h"

#include <glib/gi18n.h>

#include "base/error.h"

struct KdSensor {
  const KdSensorKind *kind;
  gpointer state;
};

/* In order of preference. */
static const KdSensorKind *const kinds[] = {&kd_rapl_sensor};

char *kd_sysfs_path(const char *relative) {
  const char *root = g_getenv("KDYNO_SYSFS_ROOT");
  return g_build_filename(root ? root : "/sys", relative, NULL);
}

KdSensor *kd_sensor_open(const KdSensorTarget *target, GError **error) {
  g_autoptr(GError) first_problem = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (!kinds[i]->covers(target))
      continue;
    KdSensor sensor = {kinds[i], kinds[i]->open(target, first_problem ? NULL : &first_problem)};
    if (sensor.state)
      return g_memdup2(&sensor, sizeof sensor);
  }
  g_set_error_literal(error, KD_ERROR, KD_ERROR_DEVICE,
                      first_problem ? first_problem->message
                                    : _("No supported power sensor covers this device. Read its "
                                        "power with the vendor's own tool."));
  return NULL;
}

void kd_sensor_close(KdSensor *sensor) {
  if (!sensor)
    return;
  sensor->kind->close(sensor->state);
  g_free(sensor);
}

const KdSensorKind *kd_sensor_get_kind(const KdSensor *sensor) {
  return sensor->kind;
}

KdReading kd_sensor_read(KdSensor *sensor) {
  KdReading reading = {.time_us = g_get_monotonic_time()};
  sensor->kind->read(sensor->state, &reading);
  return reading;
}

void kd_sensor_describe(const KdSensorTarget *target, char **name, char **problem) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdSensor) sensor = kd_sensor_open(target, &error);
  *name = sensor ? g_strdup(sensor->kind->name) : NULL;
  *problem = error ? g_strdup(error->message) : NULL;
}
