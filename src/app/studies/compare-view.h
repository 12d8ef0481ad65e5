#pragma once

#include "app/results/view.h"

/* A few configurations side by side, and whether their times really differ. */
#define KD_TYPE_COMPARE_VIEW (kd_compare_view_get_type())
G_DECLARE_FINAL_TYPE(KdCompareView, kd_compare_view, KD, COMPARE_VIEW, KdView)
