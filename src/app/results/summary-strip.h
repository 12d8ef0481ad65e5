#pragma once

#include "app/results/view.h"

/* The run's answer so far, its progress and its failures. */
#define KD_TYPE_SUMMARY_STRIP (kd_summary_strip_get_type())
G_DECLARE_FINAL_TYPE(KdSummaryStrip, kd_summary_strip, KD, SUMMARY_STRIP, KdView)
