#pragma once

#include <glib.h>

/* The Mann-Whitney test of whether two sets of samples differ. It assumes no distribution, and
 * cannot tell a real difference from a machine that drifted between the two. */

/* People compare many pairs, so one false alarm in twenty would be too many. */
#define KD_RANK_RISK 0.01

typedef enum {
  KD_RANK_TOO_FEW, /* no order of so few samples could show a difference */
  KD_RANK_UNCLEAR,
  KD_RANK_LOWER, /* the first set is */
  KD_RANK_HIGHER,
} KdRankVerdict;

typedef struct {
  KdRankVerdict verdict;
  double p; /* two-sided; exact for up to 40 samples in all */
} KdRankTest;

KdRankTest kd_rank_test(const double *a, guint n_a, const double *b, guint n_b);
