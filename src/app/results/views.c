#include "app/results/views.h"

#include <glib/gi18n.h>

#include "app/results/live-chart.h"

const KdViewEntry kd_views[] = {
    {"live", N_("Live"), kd_live_chart_get_type},
    /* Views that study single rows and whole runs follow. */
    {NULL},
};
