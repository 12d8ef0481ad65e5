#pragma once

#include "app/charts/scale.h"

typedef enum {
  KD_UNIT_NUMBER,
  KD_UNIT_COUNT,        /* ticks fall on whole numbers */
  KD_UNIT_MILLISECONDS, /* labelled in ns, µs, ms or s */
  KD_UNIT_JOULES,
  KD_UNIT_WATTS,
  KD_UNIT_SHARE, /* from 0 to 1, labelled in per cent */
} KdUnit;

/* A measurement for people: "1.84 ms", "412 mJ", "18,340". Empty for NAN. Free it. */
char *kd_unit_format(KdUnit unit, double value);

typedef struct {
  double value;
  char label[32];
} KdTick;

/* An array of at most `most` KdTick: round values within the scale's range, in rising order. */
GArray *kd_ticks_find(const KdScale *scale, KdUnit unit, guint most);
