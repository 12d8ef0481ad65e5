#pragma once

#include "objective/objective.h"

#define KD_READING_TIME "time_ms"

/* A measurement that goes by two names. */
typedef struct {
  const char *name;
  const char *column;
} KdReading;

/* Ends with a NULL name. */
extern const KdReading kd_readings[];
