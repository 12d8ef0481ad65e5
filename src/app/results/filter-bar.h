#pragma once

#include "app/results/view.h"

/* Edits the shared filter: its expression, and a removable chip for each range. */
#define KD_TYPE_FILTER_BAR (kd_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(KdFilterBar, kd_filter_bar, KD, FILTER_BAR, KdView)
