#pragma once

#include <glib.h>

typedef enum {
  KD_QUANTITY_ENERGY,       /* joules since the previous reading, or since opening */
  KD_QUANTITY_POWER,        /* watts, where the sensor itself reports power */
  KD_QUANTITY_TEMPERATURE,  /* degrees Celsius */
  KD_QUANTITY_CORE_CLOCK,   /* MHz */
  KD_QUANTITY_MEMORY_CLOCK, /* MHz */
  KD_QUANTITY_THROTTLED,    /* 1 while heat or a power limit slows the device, else 0 */
  KD_N_QUANTITIES,
} KdQuantity;

/* Nothing is estimated: a quantity that the sensor lacks, or failed to read, is not valid. */
typedef struct {
  gint64 time_us; /* of g_get_monotonic_time() */
  struct {
    gboolean valid;
    double value;
  } quantities[KD_N_QUANTITIES];
} KdReading;

static inline void kd_reading_set(KdReading *reading, KdQuantity quantity, double value) {
  reading->quantities[quantity].valid = TRUE;
  reading->quantities[quantity].value = value;
}

/* The device to find a sensor for. */
typedef struct {
  gboolean is_cpu;
  const char *pci_address; /* "0000:65:00.0", or NULL */
} KdSensorTarget;

/* A kind of sensor: one file, and one entry in the list in sensor.c. */
typedef struct {
  const char *name;
  double update_seconds; /* how often its readings change; a window must span many of these */
  /* Whether this kind is meant for the device, be it present or not. */
  gboolean (*covers)(const KdSensorTarget *target);
  /* The sensor's state, or NULL with an error that gives the reason and the remedy. */
  gpointer (*open)(const KdSensorTarget *target, GError **error);
  /* Sets the quantities that it could read. */
  void (*read)(gpointer state, KdReading *reading);
  void (*close)(gpointer state);
} KdSensorKind;

extern const KdSensorKind kd_rapl_sensor;

/* A path under /sys, or under $KDYNO_SYSFS_ROOT if that is set. Free it. */
char *kd_sysfs_path(const char *relative);

/* An open sensor, for one thread at a time. */
typedef struct KdSensor KdSensor;

/* The first sensor that covers `target` and can be read. Otherwise a KD_ERROR_DEVICE says why
 * there is none and what to do. */
KdSensor *kd_sensor_open(const KdSensorTarget *target, GError **error);
void kd_sensor_close(KdSensor *sensor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdSensor, kd_sensor_close)

const KdSensorKind *kd_sensor_get_kind(const KdSensor *sensor);
/* Counters wrap, some within minutes, so read at least every few seconds while measuring. */
KdReading kd_sensor_read(KdSensor *sensor);

/* Sets either `name` or `problem`, for a device listing. Free them. */
void kd_sensor_describe(const KdSensorTarget *target, char **name, char **problem);
