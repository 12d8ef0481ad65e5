#pragma once

#include "app/results/view.h"

/* Each problem size's winner, and the compromise. Hidden unless the run on show is one of a series,
 * whose other runs it offers to show. */
#define KD_TYPE_SIZES_BAR (kd_sizes_bar_get_type())
G_DECLARE_FINAL_TYPE(KdSizesBar, kd_sizes_bar, KD, SIZES_BAR, KdView)
