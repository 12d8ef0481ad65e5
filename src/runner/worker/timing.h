#pragma once

#include "runner/worker/data.h"

/* A loaded kernel, and what its launches have shown. */
typedef struct {
  gpointer kernel;
  GArray *changed; /* as from kd_data_find_changed(); NULL until it has been launched */
  double last_ms;  /* the wall time of its latest launch */
} KdTimed;

/* Launches, checks and samples a kernel, on freshly reset data, as `request` says. `warmed_ms` is
 * how long this process has run kernels so far, and is added to. */
gboolean kd_timing_measure(KdData *data, KdTimed *timed, const KdMeasureRequest *request,
                           double *warmed_ms, KdReport *report, GError **error);

/* Launches a kernel once on freshly reset data, discarding its time and its standard output. */
gboolean kd_timing_launch_quietly(KdData *data, gpointer kernel, GError **error);
