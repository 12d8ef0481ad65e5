#include "app/compare/pair-pages.h"

#include <glib/gi18n.h>

#include "analysis/compare/matching-report.h"
#include "app/compare/curves.h"
#include "app/compare/ratio-chart.h"
#include "app/compare/ratio-table.h"
#include "app/compare/winners-grid.h"
#include "app/widgets/code-pane.h"
#include "app/widgets/utils.h"

struct _KdPairPages {
  KdView parent_instance;
  GtkLabel *verdict, *notes, *ratios_hint, *scatter_hint, *caption;
  AdwBin *winners;
  KdRatioTable *ratios;
  KdChartView *scatter, *overlay;
  KdCodePane *changes;
  KdMatching *matching; /* or NULL */
};

G_DEFINE_FINAL_TYPE(KdPairPages, kd_pair_pages, KD_TYPE_VIEW)

static void show_changes(KdPairPages *self, const char *text, gboolean is_diff) {
  kd_code_pane_show(self->changes, _("Changes between the runs"), text, is_diff ? "diff" : NULL);
  kd_code_pane_set_wraps(self->changes, !is_diff);
}

void kd_pair_pages_say(KdPairPages *self, const char *text) {
  g_clear_pointer(&self->matching, kd_matching_unref);
  kd_label_show_text(self->verdict, text);
  kd_label_show_text(self->ratios_hint, text);
  kd_label_show_text(self->scatter_hint, text);
  kd_label_show_text(self->notes, NULL);
  kd_label_show_text(self->caption, NULL);
  adw_bin_set_child(self->winners, NULL);
  kd_ratio_table_show(self->ratios, NULL);
  kd_chart_view_set_chart(self->scatter, NULL);
  kd_chart_view_set_selected(self->scatter, KD_NO_ROW);
  kd_chart_view_reset_zoom(self->scatter);
  kd_chart_view_set_chart(self->overlay, NULL);
  show_changes(self, text, FALSE);
}

static char *make_caption(const KdMatching *matching) {
  g_autofree char *mean = kd_text_from_factor(matching->mean_ratio);
  return g_strdup_printf(ngettext("%u match · Geometric mean %s · Keys 1, 2 and 3 sort",
                                  "%u matches · Geometric mean %s · Keys 1, 2 and 3 sort",
                                  matching->matches->len),
                         matching->matches->len, mean);
}

static void show_matching(KdPairPages *self, KdRunPair *pair) {
  KdMatching *matching = self->matching = kd_matching_ref(pair->matching);
  g_autofree char *notes = kd_matching_describe(matching);
  kd_label_show_text(self->notes, notes);
  kd_label_show_text(self->ratios_hint, matching->matches->len ? NULL : notes);
  kd_label_show_text(self->scatter_hint, pair->scatter ? NULL : notes);
  kd_label_take_text(self->caption, matching->n_ratios ? make_caption(matching) : NULL);
  adw_bin_set_child(self->winners, kd_winners_grid_new(matching));
  kd_ratio_table_show(self->ratios, matching);
  kd_chart_view_set_chart(self->scatter, g_steal_pointer(&pair->scatter));
  if (!pair->changes)
    show_changes(self, _("One of these runs holds no project or source."), FALSE);
  else if (!*pair->changes)
    show_changes(self, _("Both runs have the same project and sources."), FALSE);
  else
    show_changes(self, pair->changes, TRUE);
}

void kd_pair_pages_show(KdPairPages *self, KdRunPair *pair) {
  kd_pair_pages_say(self, pair->verdict);
  kd_curves_show(pair->curves, self->overlay,
                 (KdAxis){_("Configurations tried"), KD_UNIT_COUNT, kd_scale_empty(FALSE)},
                 (KdAxis){_("Best time"), KD_UNIT_MILLISECONDS, {.low = 0, .high = 0}});
  if (pair->matching)
    show_matching(self, pair);
}

static gboolean has_match(KdPairPages *self, guint position) {
  return self->matching && position < self->matching->matches->len;
}

static void on_picked(KdPairPages *self, guint position) {
  KdResultsModel *model = kd_workspace_get_model(kd_view_get_workspace(self));
  const KdRun *shown = kd_results_model_get_run(model);
  kd_chart_view_set_selected(self->scatter, position);
  for (guint side = 0; shown && has_match(self, position) && side < 2; side++) {
    const KdRun *run = self->matching->runs[side].dataset->run;
    guint row = kd_matching_get(self->matching, position).rows[side];
    if (run->id == shown->id && run->started == shown->started &&
        row < kd_results_model_get_n_rows(model))
      kd_results_model_select(model, row);
  }
}

static char *describe(KdPairPages *self, guint position) {
  return has_match(self, position) ? kd_ratio_chart_describe(self->matching, position) : NULL;
}

static void dispose(GObject *object) {
  g_clear_pointer(&KD_PAIR_PAGES(object)->matching, kd_matching_unref);
  G_OBJECT_CLASS(kd_pair_pages_parent_class)->dispose(object);
}

static void kd_pair_pages_class_init(KdPairPagesClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("compare/pair-pages.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, verdict);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, notes);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, ratios_hint);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, scatter_hint);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, caption);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, winners);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, ratios);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, scatter);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, overlay);
  gtk_widget_class_bind_template_child(widget_class, KdPairPages, changes);
  gtk_widget_class_bind_template_callback(widget_class, on_picked);
  gtk_widget_class_bind_template_callback(widget_class, describe);
}

static void kd_pair_pages_init(KdPairPages *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  kd_chart_view_set_gestures(self->scatter, KD_CHART_ZOOMS);
}
