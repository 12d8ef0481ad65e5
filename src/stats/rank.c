#include "stats/rank.h"

#include <math.h>
#include <stdlib.h>

/* Counting every order takes a few million steps here. Beyond, the normal curve is close. */
#define MOST_EXACT 40

typedef struct {
  double value;
  gboolean is_first;
  guint rank; /* doubled, so that the mean rank of a tie is whole */
} Sample;

static int compare_samples(const void *a, const void *b) {
  double x = ((const Sample *)a)->value, y = ((const Sample *)b)->value;
  return (x > y) - (x < y);
}

static void give_ranks(Sample *samples, guint count) {
  qsort(samples, count, sizeof *samples, compare_samples);
  for (guint start = 0, end; start < count; start = end) {
    for (end = start + 1; end < count && samples[end].value == samples[start].value;)
      end++;
    for (guint i = start; i < end; i++)
      samples[i].rank = start + end + 1;
  }
}

/* The share of all ways to choose `n_a` samples whose ranks sum at least `excess` from the mean. */
static double count_exactly(const Sample *samples, guint count, guint n_a, double excess) {
  gsize width = (gsize)count * (count + 1) + 1;
  g_autofree double *ways = g_new0(double, (n_a + 1) * width);
  ways[0] = 1;
  for (guint i = 0; i < count; i++)
    for (guint chosen = MIN(i + 1, n_a); chosen > 0; chosen--)
      for (gsize sum = samples[i].rank; sum < width; sum++)
        ways[chosen * width + sum] += ways[(chosen - 1) * width + sum - samples[i].rank];
  double all = 0, extreme = 0;
  for (gsize sum = 0; sum < width; sum++) {
    all += ways[n_a * width + sum];
    if (fabs((double)sum - n_a * (count + 1.0)) >= excess)
      extreme += ways[n_a * width + sum];
  }
  return extreme / all;
}

static double approximate(const Sample *samples, guint count, guint n_a, double excess) {
  double squares = 0;
  for (guint i = 0; i < count; i++)
    squares += pow(samples[i].rank - (count + 1.0), 2);
  double variance = squares * n_a * (count - n_a) / (count * (count - 1.0));
  return variance > 0 ? erfc(MAX(excess - 1, 0) / sqrt(2 * variance)) : 1;
}

static double find_least_p(guint n_a, guint n_b) {
  double p = 2;
  for (guint i = 1; i <= MIN(n_a, n_b); i++)
    p *= (double)i / (MAX(n_a, n_b) + i);
  return p;
}

KdRankTest kd_rank_test(const double *a, guint n_a, const double *b, guint n_b) {
  if (n_a == 0 || n_b == 0)
    return (KdRankTest){KD_RANK_TOO_FEW, 1};
  guint count = n_a + n_b;
  g_autofree Sample *samples = g_new(Sample, count);
  for (guint i = 0; i < count; i++)
    samples[i] = (Sample){i < n_a ? a[i] : b[i - n_a], i < n_a};
  give_ranks(samples, count);
  double excess = 0;
  for (guint i = 0; i < count; i++)
    excess += samples[i].is_first ? samples[i].rank - (count + 1.0) : 0;
  double p = (count <= MOST_EXACT ? count_exactly : approximate)(samples, count, n_a, fabs(excess));
  if (find_least_p(n_a, n_b) > KD_RANK_RISK)
    return (KdRankTest){KD_RANK_TOO_FEW, p};
  if (p > KD_RANK_RISK)
    return (KdRankTest){KD_RANK_UNCLEAR, p};
  return (KdRankTest){excess < 0 ? KD_RANK_LOWER : KD_RANK_HIGHER, p};
}
