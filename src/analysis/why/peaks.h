#pragma once

/* What a device has reached with kernels of our own, the probes. engine/peaks measures them. */

#include "analysis/why/traffic.h"

typedef enum { KD_PROBE_STREAM, KD_PROBE_FLOAT, KD_PROBE_DOUBLE, KD_PROBE_LAUNCH } KdProbeKind;

enum { KD_MOST_STREAMS = 4 };

/* How a CPU's code was made. A probe of a GPU has one peak, which is native. */
typedef enum {
  KD_CODE_PORTABLE, /* a loop with the default instruction set; in OpenCL, no vector types */
  KD_CODE_NATIVE,
  KD_CODE_LIBRARY, /* memcpy() or memset() */
} KdPeakCode;

/* What kind of code a roof should be measured with. */
typedef struct {
  gboolean is_one_core;
  KdPeakCode code;
} KdLikeness;

typedef struct {
  KdProbeKind kind;
  /* A stream goes once through arrays of equal size, which together have this many bytes. */
  guint64 footprint;
  guint reads, writes, updates;
  gboolean is_restored; /* as in a KdTraffic */
  gboolean is_cold;     /* the GPU's cache is flushed before each launch */
  /* The rate that a kernel has reached under this roof, or 0, and its kind of code. */
  double reached;
  KdLikeness reached_by;
} KdPeakProbe;

/* A copy that is far larger than caches are. */
#define KD_MEMORY_PROBE ((KdPeakProbe){KD_PROBE_STREAM, 512 << 20, .reads = 1, .writes = 1})

/* The stream with that footprint and mix of reads and writes, and that is timed in the same way. */
KdPeakProbe kd_probe_imitate(const KdTraffic *traffic, gboolean is_cold);
/* Free it. */
char *kd_probe_get_name(const KdPeakProbe *probe);

typedef struct {
  char *probe; /* its name */
  gboolean is_one_core;
  KdPeakCode code;
  double rate; /* bytes, operations or launches in a second; 0 if the device lacks the type */
} KdPeak;
KD_DECLARE_RECORD(KdPeak, kd_peak)

typedef struct {
  GPtrArray *all; /* of KdPeak */
} KdPeaks;
KD_DECLARE_RECORD(KdPeaks, kd_peaks)

/* Of KdPeak, borrowed. Free the array. */
GPtrArray *kd_peaks_list(const KdPeaks *peaks, const KdPeakProbe *probe);
/* Takes copies of those that `from` has of a probe, in place of its own. FALSE if it has none. */
gboolean kd_peaks_take(KdPeaks *peaks, const KdPeaks *from, const KdPeakProbe *probe);
/* Empty if `text` is NULL or damaged, since all can be measured again. */
KdPeaks *kd_peaks_parse(const char *text);

/* The lines of a toolchain that say how much of the device is in use. Free it. */
char *kd_toolchain_get_capacity(const char *toolchain);
/* A digest of the run's device, its driver and that capacity. Free it. */
char *kd_peaks_identify_device(const KdRun *run);
/* Those that a results file has of the run's device. */
KdPeaks *kd_store_load_peaks(KdStore *store, const KdRun *run, GError **error);
gboolean kd_store_put_peaks(KdStore *store, const KdRun *run, const KdPeaks *peaks, GError **error);
