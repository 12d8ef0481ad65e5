#pragma once

#include <glib.h>

/* A median and its distribution-free 95% confidence interval. Under six samples cannot reach 95%;
 * the interval is then their range. All three are NAN with no samples. */
typedef struct {
  double median;
  double low;
  double high;
} KdSummary;

KdSummary kd_summarise(const double *samples, guint count);
