#pragma once

#include "app/results/view.h"

/* What the parameters do: importance and distributions, a heat map, and parallel coordinates. */
#define KD_TYPE_PARAMETERS_VIEW (kd_parameters_view_get_type())
G_DECLARE_FINAL_TYPE(KdParametersView, kd_parameters_view, KD, PARAMETERS_VIEW, KdView)
