#pragma once

#include "app/results/view.h"

/* The time of each configuration in the order evaluated, with the best so far. */
#define KD_TYPE_LIVE_CHART (kd_live_chart_get_type())
G_DECLARE_FINAL_TYPE(KdLiveChart, kd_live_chart, KD, LIVE_CHART, KdView)
