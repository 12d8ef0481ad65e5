#include "analysis/why/roofline.h"

#include <math.h>

/* Two measurements of the same code differ by about this factor. */
#define SAME_RATE 1.05
/* No noise takes a kernel this far above its roof. */
#define BEYOND_ROOF 1.5
/* Counted busy cores from which host code is taken to have threads. */
#define LEAST_PARALLEL 1.3

static const KdPeak *find_highest(const GPtrArray *peaks, const KdLikeness *like) {
  const KdPeak *highest = NULL;
  for (guint i = 0; i < peaks->len; i++) {
    const KdPeak *peak = peaks->pdata[i];
    if ((!like || (peak->is_one_core == like->is_one_core && peak->code <= like->code)) &&
        peak->rate > (highest ? highest->rate : 0))
      highest = peak;
  }
  return highest;
}

/* Whether a rate has passed one roof by so much that a higher one describes it better. */
static gboolean prefers_higher(double rate, const KdPeak *peak, const KdPeak *higher) {
  return rate > fmin(fmax(SAME_RATE * peak->rate, sqrt(peak->rate * higher->rate)),
                     BEYOND_ROOF * peak->rate);
}

/* The roof of code like the kernel's, unless the kernel passes it: a compiler may turn a loop into
 * memcpy(), and a library may start threads. */
static const KdPeak *choose_peak(const GPtrArray *peaks, KdLikeness like, double rate) {
  const KdPeak *peak = NULL, *highest = find_highest(peaks, NULL);
  for (; like.code <= KD_CODE_LIBRARY; like.code++) {
    const KdPeak *next = find_highest(peaks, &like);
    if (!peak || prefers_higher(rate, peak, next))
      peak = next;
  }
  /* Only a rate that one core cannot reach shows threads. */
  if (!peak ||
      (like.is_one_core ? rate > BEYOND_ROOF * peak->rate : prefers_higher(rate, peak, highest)))
    return highest;
  return peak;
}

gboolean kd_probe_is_outdone(const KdPeakProbe *probe, const KdPeaks *peaks) {
  g_autoptr(GPtrArray) listed = kd_peaks_list(peaks, probe);
  const KdPeak *peak = choose_peak(listed, probe->reached_by, probe->reached);
  return peak && probe->reached > SAME_RATE * peak->rate;
}

static KdLikeness find_likeness(const KdRun *run, const KdTable *table,
                                const KdRunEvidence *evidence, guint row) {
  if (!kd_language_is_host(run->language))
    return (KdLikeness){FALSE, evidence->code};
  double busy = kd_table_get_number(table, row, KD_FIGURE_BUSY_CORES);
  return (KdLikeness){isnan(busy) ? !evidence->has_threads : busy < LEAST_PARALLEL, evidence->code};
}

typedef struct {
  const KdTable *table;
  guint row;
  const KdPeaks *peaks;
  KdLikeness like;
  const KdTraffic *traffic;
} Subject;

static KdRoof make_roof(const Subject *subject, KdWorkSource source, KdPeakProbe probe) {
  KdRoof roof = {source, NAN, .probe = probe};
  if (source.origin == KD_WORK_BY_ARGUMENTS)
    roof.amount = subject->traffic ? kd_traffic_get_bytes(subject->traffic) : NAN;
  else if (source.origin != KD_WORK_UNKNOWN)
    roof.amount = kd_work_read(&source, subject->table, subject->row);
  roof.per_second = 1e3 * roof.amount / kd_table_get_time(subject->table, subject->row).median;
  if (!isfinite(roof.per_second))
    roof = (KdRoof){.amount = NAN, .per_second = NAN, .probe = probe};
  roof.probe.reached = fmax(roof.per_second, 0);
  roof.probe.reached_by = subject->like;
  g_autoptr(GPtrArray) peaks = kd_peaks_list(subject->peaks, &probe);
  roof.peak = choose_peak(peaks, subject->like, roof.per_second);
  roof.highest = find_highest(peaks, NULL);
  if (roof.peak)
    roof.best_code = find_highest(peaks, &(KdLikeness){roof.peak->is_one_core, KD_CODE_LIBRARY});
  roof.fraction = roof.peak ? roof.per_second / roof.peak->rate : NAN;
  roof.is_beyond = roof.fraction > BEYOND_ROOF;
  if (roof.is_beyond)
    roof.fraction = NAN;
  return roof;
}

static gboolean is_usable(const KdRoof *roof) {
  return roof->source.origin != KD_WORK_UNKNOWN && !roof->is_beyond;
}

static KdPeakProbe choose_stream(const KdRoofline *roofline, const KdRunEvidence *evidence) {
  return roofline->has_traffic ? kd_probe_imitate(&roofline->traffic, evidence->is_cold)
                               : KD_MEMORY_PROBE;
}

/* The user's metric comes before the arguments. Counters see only main memory, which is a roof of
 * its own, so they count where the result is nearer to that one. */
static KdRoof find_bytes(const Subject *subject, const KdRun *run, KdPeakProbe stream) {
  const KdTable *table = subject->table;
  KdRoof roof =
      make_roof(subject, kd_work_find_metric(KD_WORK_BYTES, run, table, subject->row), stream);
  if (!is_usable(&roof) && subject->traffic)
    roof = make_roof(subject, (KdWorkSource){KD_WORK_BY_ARGUMENTS}, stream);
  KdRoof counted =
      make_roof(subject, kd_work_find_counter(KD_WORK_BYTES, table, subject->row), KD_MEMORY_PROBE);
  return is_usable(&counted) && (!is_usable(&roof) || counted.fraction > roof.fraction) ? counted
                                                                                        : roof;
}

static KdRoof find_operations(const Subject *subject, const KdRun *run) {
  KdWorkSource counter = kd_work_find_counter(KD_WORK_OPERATIONS, subject->table, subject->row);
  KdWorkSource metric = kd_work_find_metric(KD_WORK_OPERATIONS, run, subject->table, subject->row);
  gboolean is_double = counter.column
                           ? g_str_equal(counter.column, KD_FIGURE_DOUBLE_OPERATIONS)
                           : subject->traffic && subject->traffic->real == KD_ELEMENT_DOUBLE;
  KdPeakProbe probe = {is_double ? KD_PROBE_DOUBLE : KD_PROBE_FLOAT};
  KdRoof roof = make_roof(subject, metric, probe);
  return is_usable(&roof) || !counter.column ? roof : make_roof(subject, counter, probe);
}

static const KdPeak *find_like(const KdPeaks *peaks, KdPeakProbe probe, KdLikeness like) {
  g_autoptr(GPtrArray) listed = kd_peaks_list(peaks, &probe);
  return choose_peak(listed, like, 0);
}

static void find_bound(KdRoofline *roofline, double time_ms) {
  double bytes = roofline->roofs[KD_WORK_BYTES].fraction;
  double operations = roofline->roofs[KD_WORK_OPERATIONS].fraction;
  roofline->fraction = fmax(bytes, operations);
  roofline->nearest = roofline->fraction == operations ? KD_WORK_OPERATIONS : KD_WORK_BYTES;
  /* A stream's peak includes its launch, so only arithmetic can be a nearer limit than that. */
  if (roofline->launch_ms / time_ms >= fmax(KD_NEAR_ROOF, operations))
    roofline->bound = KD_BOUND_LATENCY;
  else if (!isnan(bytes + operations) || roofline->fraction >= KD_NEAR_ROOF)
    roofline->bound = roofline->nearest == KD_WORK_BYTES ? KD_BOUND_BANDWIDTH : KD_BOUND_COMPUTE;
}

static KdRoofline count_traffic(const KdTable *table, const KdRunEvidence *evidence, guint row) {
  KdRoofline roofline = {.traffic.launches = 1};
  roofline.has_traffic =
      evidence->traffic &&
      kd_traffic_count(evidence->traffic, kd_table_get_choices(table, row), &roofline.traffic) &&
      roofline.traffic.footprint > 0;
  return roofline;
}

KdRoofline kd_roofline_find(const KdRun *run, const KdTable *table, const KdRunEvidence *evidence,
                            guint row) {
  KdRoofline roofline = count_traffic(table, evidence, row);
  g_autoptr(KdPeaks) none = kd_peaks_new();
  Subject subject = {table, row, evidence->launches_cuda ? none : evidence->peaks,
                     find_likeness(run, table, evidence, row),
                     roofline.has_traffic ? &roofline.traffic : NULL};
  roofline.roofs[KD_WORK_BYTES] = find_bytes(&subject, run, choose_stream(&roofline, evidence));
  roofline.roofs[KD_WORK_OPERATIONS] = find_operations(&subject, run);
  const KdPeak *stream = roofline.roofs[KD_WORK_BYTES].peak;
  roofline.memory =
      find_like(subject.peaks, KD_MEMORY_PROBE,
                stream ? (KdLikeness){stream->is_one_core, stream->code} : subject.like);
  const KdPeak *launch = find_like(subject.peaks, (KdPeakProbe){KD_PROBE_LAUNCH}, subject.like);
  roofline.launch_ms = launch ? 1e3 * roofline.traffic.launches / launch->rate : NAN;
  find_bound(&roofline, kd_table_get_time(table, row).median);
  return roofline;
}

GArray *kd_roofline_list_probes(const KdRun *run, const KdTable *table,
                                const KdRunEvidence *evidence, guint row) {
  GArray *probes = g_array_new(FALSE, FALSE, sizeof(KdPeakProbe));
  if (run->is_replayed || !run->device || evidence->launches_cuda)
    return probes;
  KdRoofline roofline = count_traffic(table, evidence, row);
  const KdPeakProbe all[] = {
      choose_stream(&roofline, evidence), {KD_PROBE_LAUNCH}, {KD_PROBE_FLOAT}, {KD_PROBE_DOUBLE}};
  g_array_append_vals(probes, all, G_N_ELEMENTS(all));
  g_autofree char *own = kd_probe_get_name(&all[0]);
  g_autofree char *memory = kd_probe_get_name(&KD_MEMORY_PROBE);
  return g_str_equal(own, memory) ? probes : g_array_append_vals(probes, &KD_MEMORY_PROBE, 1);
}

double *kd_roof_read_rows(const KdRoof *roof, const KdTable *table, const KdRunEvidence *evidence) {
  if (roof->source.origin == KD_WORK_BY_ARGUMENTS)
    return kd_traffic_count_rows(evidence->traffic, table);
  double *amounts = g_new(double, kd_table_get_n_rows(table));
  for (guint row = 0; row < kd_table_get_n_rows(table); row++)
    amounts[row] = roof->source.column && kd_table_get_status(table, row) == KD_STATUS_CORRECT
                       ? kd_work_read(&roof->source, table, row)
                       : NAN;
  return amounts;
}
