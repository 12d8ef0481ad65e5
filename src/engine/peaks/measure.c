#include "engine/peaks/measure.h"

#include <glib/gi18n.h>

#include "analysis/why/roofline.h"
#include "base/error.h"
#include "engine/peaks/probe.h"
#include "engine/peaks/timing-lock.h"

static KdPeaks *read_cache(const char *path) {
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  return kd_peaks_parse(text);
}

/* Without the cache, the next results file has them measured again. */
static void add_to_cache(const char *path, const KdPeaks *measured, const KdPeakProbe *probe) {
  g_autoptr(KdPeaks) cached = read_cache(path);
  kd_peaks_take(cached, measured, probe);
  g_autofree char *text = kd_record_to_text(&kd_peaks_type, cached);
  g_file_set_contents(path, text, -1, NULL);
}

static gboolean check_idle(const KdTuneOptions *options, GError **error) {
  return !kd_timing_lock_is_taken(options) ||
         kd_fail(error, KD_ERROR_DEVICE, "%s",
                 _("A tune is under way on that machine, and each would spoil the other’s times."));
}

gboolean kd_peaks_complete(KdPeaks *peaks, const GArray *probes, const KdRun *run,
                           const KdTuneOptions *options, const KdTuneObserver *observer,
                           gpointer data, GCancellable *cancellable, GError **error) {
  KdTuneOptions own = {.device = options->device ?: run->device->id, .runners = options->runners};
  g_autofree char *device = kd_peaks_identify_device(run);
  g_autofree char *name = g_strconcat(device, ".json", NULL);
  g_autofree char *path = kd_machine_get_cache_path(&own, name);
  g_autoptr(KdPeaks) cached = read_cache(path);
  g_autoptr(GArray) lacking = g_array_new(FALSE, FALSE, sizeof(KdPeakProbe));
  for (guint i = 0; i < probes->len; i++) {
    const KdPeakProbe *probe = &g_array_index(probes, KdPeakProbe, i);
    g_autoptr(GPtrArray) known = kd_peaks_list(peaks, probe);
    if (options->fresh || (known->len == 0 && !kd_peaks_take(peaks, cached, probe)) ||
        kd_probe_is_outdone(probe, peaks))
      g_array_append_vals(lacking, probe, 1);
  }

  g_auto(KdContext) context = kd_context_begin(&own, observer, data, cancellable);
  g_auto(KdSpareRunners) spares = {0};
  for (guint i = 0; i < lacking->len; i++) {
    const KdPeakProbe *probe = &g_array_index(lacking, KdPeakProbe, i);
    if (!check_idle(&own, error))
      return FALSE;
    if (i == 0)
      kd_context_notify(&context, _("Measuring the peaks of %s."), run->device->name);
    g_autofree char *driver = NULL;
    g_autoptr(KdPeaks) measured = kd_probe_measure(&context, &spares, run, probe, &driver, error);
    if (!measured || !check_idle(&own, error))
      return FALSE;
    kd_peaks_take(peaks, measured, probe);
    /* Those of a newer driver will do for this run, but not for all that had the old one. */
    if (kd_language_is_host(run->language) || g_str_equal(driver, run->device->driver))
      add_to_cache(path, measured, probe);
  }
  return TRUE;
}

gboolean kd_peaks_save(const KdPeaks *peaks, const GArray *probes, const KdRun *run,
                       const char *path, GError **error) {
  g_autoptr(KdStore) store = kd_store_open(path, KD_STORE_WRITE, error);
  g_autoptr(KdPeaks) stored = store ? kd_store_load_peaks(store, run, error) : NULL;
  for (guint i = 0; stored && i < probes->len; i++)
    kd_peaks_take(stored, peaks, &g_array_index(probes, KdPeakProbe, i));
  return stored && kd_store_put_peaks(store, run, stored, error);
}
