#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

static const double TAIL_PROBABILITY = 0.025;

static int compare_doubles(const void *a, const void *b) {
  double left = *(const double *)a;
  double right = *(const double *)b;
  return (left > right) - (left < right);
}

/* How many samples lie outside the interval at each end. The number of samples below the true
 * median is binomial, whatever their distribution. */
static guint count_trimmed(guint count) {
  double log_term = -(double)count * G_LN2;
  double tail = exp(log_term);
  guint trimmed = 0;
  for (;; trimmed++) {
    log_term += log((double)(count - trimmed) / (trimmed + 1));
    tail += exp(log_term);
    if (tail > TAIL_PROBABILITY)
      return trimmed;
  }
}

KdSummary kd_summarise(const double *samples, guint count) {
  if (count == 0)
    return (KdSummary){NAN, NAN, NAN};
  g_autofree double *sorted = g_memdup2(samples, count * sizeof *samples);
  qsort(sorted, count, sizeof *sorted, compare_doubles);
  guint trimmed = count_trimmed(count);
  return (KdSummary){
      .median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
      .low = sorted[trimmed],
      .high = sorted[count - 1 - trimmed],
  };
}
