#pragma once

#include "app/charts/scale.h"

typedef enum {
  KD_UNIT_NUMBER,
  KD_UNIT_COUNT,        /* ticks fall on whole numbers */
  KD_UNIT_MILLISECONDS, /* labelled in ns, µs, ms or s */
} KdUnit;

typedef struct {
  double value;
  char label[32];
} KdTick;

/* An array of at most `most` KdTick: round values within the scale's range, in rising order. */
GArray *kd_ticks_find(const KdScale *scale, KdUnit unit, guint most);
