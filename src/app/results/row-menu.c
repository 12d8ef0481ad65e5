#include "app/results/row-menu.h"

#include <glib/gi18n.h>

GMenuModel *kd_row_menu_new(void) {
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) study = g_menu_new();
  g_autoptr(GMenu) use = g_menu_new();
  g_menu_append(study, _("_Pin for Comparison"), "results.pin");
  g_menu_append(study, _("Show in _Source"), "win.show-failure");
  g_menu_append(use, _("_Copy as Flags"), "win.copy-flags");
  g_menu_append(use, _("_Export…"), "win.export-row");
  g_menu_append(use, _("Make _Default"), "win.make-default");
  g_menu_append_section(menu, NULL, G_MENU_MODEL(study));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(use));
  return G_MENU_MODEL(menu);
}

static void pin_selected(KdResultsModel *model, GVariant *state) {
  kd_results_model_set_pinned(model, kd_results_model_get_selected(model),
                              g_variant_get_boolean(state));
}

static void update(KdResultsModel *model, GSimpleAction *pin) {
  guint row = kd_results_model_get_selected(model);
  g_simple_action_set_enabled(pin, row != KD_NO_ROW);
  g_simple_action_set_state(pin, g_variant_new_boolean(kd_results_model_is_pinned(model, row)));
}

void kd_row_menu_add_actions(GtkWidget *widget, KdResultsModel *model) {
  g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
  g_autoptr(GSimpleAction) pin =
      g_simple_action_new_stateful("pin", NULL, g_variant_new_boolean(FALSE));
  g_signal_connect_object(pin, "change-state", G_CALLBACK(pin_selected), model, G_CONNECT_SWAPPED);
  g_signal_connect_object(model, "selected", G_CALLBACK(update), pin, 0);
  g_signal_connect_object(model, "pinned", G_CALLBACK(update), pin, 0);
  g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(pin));
  gtk_widget_insert_action_group(widget, "results", G_ACTION_GROUP(group));
}
