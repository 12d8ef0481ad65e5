#pragma once

#include <glib.h>

/* Maps the values from `low` to `high` onto the pixels from `start` to `end`. */
typedef struct {
  gboolean logarithmic;
  double low, high;
  double start, end;
} KdScale;

/* A scale that covers nothing yet. */
KdScale kd_scale_empty(gboolean logarithmic);
/* Widens the range to hold each of `values` that the scale can show. */
void kd_scale_include(KdScale *scale, const double *values, guint count);
/* Adds `fraction` of the range at each end. An empty range or a single value is given a width. */
void kd_scale_pad(KdScale *scale, double fraction);

/* Not finite for NAN or infinity, nor for zero or less on a logarithmic scale. */
double kd_scale_to_pixel(const KdScale *scale, double value);
