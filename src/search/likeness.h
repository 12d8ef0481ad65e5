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

/* `weights` and `slopes` have a float per axis, and room up to a whole number of KdLanes. */

/* The weight of each axis before anything is known of it. */
float kd_features_get_usual_weight(const KdAxes *axes);
/* A correlation: 1 for the same configuration, and towards 0 for those far apart. */
float kd_features_correlate(const KdAxes *axes, const float *weights, const KdLanes *a,
                            const KdLanes *b);
/* Adds `factor` times the correlation's derivatives by the logarithms of the weights. */
void kd_features_add_slopes(const KdAxes *axes, const float *weights, const KdLanes *a,
                            const KdLanes *b, float factor, float *slopes);
