#include "app/results/results-pane.h"

#include <glib/gi18n.h>

struct _KdResultsPane {
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE(KdResultsPane, kd_results_pane, ADW_TYPE_BIN)

void kd_results_pane_follow(KdResultsPane *self, KdTuning *tuning) {}

void kd_results_pane_load(KdResultsPane *self, const char *results_path) {}

gboolean kd_results_pane_get_run(KdResultsPane *self, const char **results_path,
                                 const KdRun **run) {
  return FALSE;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  g_value_set_boolean(value, FALSE);
}

static void kd_results_pane_class_init(KdResultsPaneClass *class) {
  G_OBJECT_CLASS(class)->get_property = get_property;
  g_object_class_install_property(
      G_OBJECT_CLASS(class), 1,
      g_param_spec_boolean("has-results", NULL, NULL, FALSE, G_PARAM_READABLE));
}

static void kd_results_pane_init(KdResultsPane *self) {
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(ADW_TYPE_STATUS_PAGE, "title", _("No Results Yet"), NULL));
}
