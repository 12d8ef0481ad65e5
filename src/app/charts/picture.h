#pragma once

#include "app/charts/chart-view.h"

/* Pictures of the chart views that are on show inside a widget, laid out as they are there. */

gboolean kd_picture_has_charts(GtkWidget *widget);
/* Writes SVG if `path` ends in ".svg", and PNG otherwise: dark on white, whatever the theme. */
gboolean kd_picture_save(GtkWidget *widget, const char *path, GError **error);
