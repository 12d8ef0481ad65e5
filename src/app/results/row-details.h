#pragma once

#include "app/results/view.h"

/* All that the store knows of the selected row. It is hidden while none is selected. */
#define KD_TYPE_ROW_DETAILS (kd_row_details_get_type())
G_DECLARE_FINAL_TYPE(KdRowDetails, kd_row_details, KD, ROW_DETAILS, KdView)
