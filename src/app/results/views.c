#include "app/results/views.h"

#include <glib/gi18n.h>

#include "app/results/explore-view.h"
#include "app/results/live-chart.h"
#include "app/results/parameters-view.h"
#include "app/studies/code-view.h"
#include "app/studies/compare-view.h"
#include "app/studies/runs-view.h"

const KdViewEntry kd_views[] = {
    {"live", N_("Live"), kd_live_chart_get_type},
    {"explore", N_("Explore"), kd_explore_view_get_type},
    {"parameters", N_("Parameters"), kd_parameters_view_get_type},
    /* Views that study single rows and whole runs follow. */
    {"compare", N_("Compare"), kd_compare_view_get_type},
    {"code", N_("Code"), kd_code_view_get_type},
    {"runs", N_("Runs"), kd_runs_view_get_type},
    {NULL},
};
