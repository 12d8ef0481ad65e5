#pragma once

/* How alike two configurations are expected to perform, from their values alone. Private to this
 * folder. */

#include "search/axes.h"

/* Four floats that the compiler works on at once. */
typedef float KdLanes __attribute__((vector_size(16), aligned(4), may_alias));
enum { KD_LANES = 4 };

static inline float kd_lanes_sum(KdLanes lanes) {
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

/* The number of KdLanes in a configuration's features. */
gsize kd_features_count(const KdAxes *axes);
/* Fills `features`, which start as zeros. */
void kd_features_describe(const KdAxes *axes, const KdChoice *choices, KdLanes *features);
/* A correlation: 1 for the same configuration, and towards 0 for those far apart. */
float kd_features_correlate(const KdAxes *axes, const KdLanes *a, const KdLanes *b);
