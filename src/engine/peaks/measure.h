#pragma once

#include "analysis/why/peaks.h"
#include "engine/options.h"

/* Adds to `peaks` those of the `probes` that it lacks: from the user's cache, or by measuring them
 * on the run's device. One that the kernel outdoes is measured again. After an error it has those
 * that were found until then.
 *
 * Blocks. Of the options it reads `device`, `runners`, and `fresh`, which measures all again.
 */
gboolean kd_peaks_complete(KdPeaks *peaks, const GArray *probes, const KdRun *run,
                           const KdTuneOptions *options, const KdTuneObserver *observer,
                           gpointer data, GCancellable *cancellable, GError **error);
/* Adds the peaks of the `probes` to those in a results file. */
gboolean kd_peaks_save(const KdPeaks *peaks, const GArray *probes, const KdRun *run,
                       const char *path, GError **error);
