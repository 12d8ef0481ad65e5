#pragma once

/* How near a result comes to the peaks of its device. */

#include "analysis/why/evidence.h"
#include "analysis/why/work.h"

typedef enum {
  KD_BOUND_UNKNOWN,
  KD_BOUND_BANDWIDTH,
  KD_BOUND_COMPUTE,
  KD_BOUND_LATENCY,
} KdBound;

/* Below this share of a roof, something else holds a kernel back. */
#define KD_NEAR_ROOF 0.5

/* One kind of work against its roof. What is unknown is NAN or NULL. */
typedef struct {
  KdWorkSource source;
  double amount, per_second;
  KdPeakProbe probe;
  const KdPeak *peak;      /* these three are borrowed from the evidence */
  const KdPeak *highest;   /* of all that the probe reached */
  const KdPeak *best_code; /* the highest on as many cores as `peak` */
  double fraction;
  gboolean is_beyond; /* so far above the peak that the amount must be wrong; it has no fraction */
} KdRoof;

typedef struct {
  KdBound bound;
  double fraction;      /* of the nearest roof, or NAN */
  KdWorkKind nearest;   /* if there is a fraction */
  KdRoof roofs[2];      /* by KdWorkKind */
  const KdPeak *memory; /* the bandwidth of main memory, for the same code; or NULL */
  double launch_ms;     /* of as many empty kernels as the result launches, or NAN */
  gboolean has_traffic;
  KdTraffic traffic;
} KdRoofline;

/* A roof must be this many times as high as another to be worth showing beside it. */
#define KD_NOTABLY_HIGHER 1.2

/* Whether the bandwidth at its footprint is notably higher than main memory's. */
static inline gboolean kd_roofline_is_in_cache(const KdRoofline *roofline) {
  const KdPeak *own = roofline->roofs[KD_WORK_BYTES].peak;
  return own && roofline->memory && own->rate > KD_NOTABLY_HIGHER * roofline->memory->rate;
}

/* `row` must be correct. */
KdRoofline kd_roofline_find(const KdRun *run, const KdTable *table, const KdRunEvidence *evidence,
                            guint row);
/* Of KdPeakProbe: all that the roofline of a row can use. Empty if the run's device cannot be
 * probed.
 */
GArray *kd_roofline_list_probes(const KdRun *run, const KdTable *table,
                                const KdRunEvidence *evidence, guint row);
/* Whether the probe's kernel is faster than its roof, which was then measured at a busy moment. */
gboolean kd_probe_is_outdone(const KdPeakProbe *probe, const KdPeaks *peaks);
/* Each row's amount by the same source, or NAN. Free it. */
double *kd_roof_read_rows(const KdRoof *roof, const KdTable *table, const KdRunEvidence *evidence);
