#pragma once

#include <gtk/gtk.h>

#include "app/results/results-model.h"

/* What can be done with the selected row. Free it. */
GMenuModel *kd_row_menu_new(void);
/* Gives `widget` and its children the action results.pin, which the menu uses. */
void kd_row_menu_add_actions(GtkWidget *widget, KdResultsModel *model);
