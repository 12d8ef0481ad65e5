#pragma once

#include "app/charts/scale.h"
#include "model/figure.h"

/* A measurement for people: "1.84 ms", "412 mJ", "18340". Empty for NAN. Free it. */
char *kd_unit_format(KdUnit unit, double value);

typedef struct {
  double value;
  char label[32];
} KdTick;

/* An array of at most `most` KdTick: round values within the scale's range, in rising order.
 * Those of a count are whole. */
GArray *kd_ticks_find(const KdScale *scale, KdUnit unit, guint most);
