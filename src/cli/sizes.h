#pragma once

#include "tuner/sizes.h"

/* As summary.h, with each size's summary and the compromise if the project has several sizes. */
void kd_sizes_print(const KdSeriesOutcome *outcome);
cJSON *kd_sizes_to_json(const KdSeriesOutcome *outcome);
/* Fails, with the cause, if some run has no winner. */
gboolean kd_sizes_require_winners(const KdSeries *series, GError **error);
