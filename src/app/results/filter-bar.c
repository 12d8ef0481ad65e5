#include <glib/gi18n.h>

#include "app/results/view.h"
#include "app/results/wording.h"
#include "app/widgets/utils.h"

/* Edits the shared filter: its expression, and a removable chip for each range. */
G_DECLARE_FINAL_TYPE(KdFilterBar, kd_filter_bar, KD, FILTER_BAR, KdView)

struct _KdFilterBar {
  KdView parent_instance;
  GtkEditable *entry;
  GtkLabel *count, *problem;
  GtkBox *chips;
  GtkWidget *chips_strip;
};

G_DEFINE_FINAL_TYPE(KdFilterBar, kd_filter_bar, KD_TYPE_VIEW)

static void on_typed(KdFilterBar *self) {
  KdResultsModel *model = kd_view_get_model(self);
  g_autoptr(KdFilter) filter = kd_filter_copy(kd_results_model_get_filter(model));
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
  if (g_str_equal(text, filter->expression ?: ""))
    return;
  g_free(filter->expression);
  filter->expression = *text ? g_steal_pointer(&text) : NULL;
  kd_results_model_set_filter(model, filter);
}

static void clear_text(KdFilterBar *self) {
  gtk_editable_set_text(self->entry, "");
}

static void remove_range(KdFilterBar *self, GObject *chip) {
  KdResultsModel *model = kd_view_get_model(self);
  g_autoptr(KdFilter) filter = kd_filter_copy(kd_results_model_get_filter(model));
  kd_filter_remove_range(filter, *(KdRowField *)g_object_get_data(chip, "field"));
  kd_results_model_set_filter(model, filter);
}

static void add_chip(KdFilterBar *self, const KdRange *range, const KdTable *table) {
  g_autofree char *text = kd_word_range(range, table);
  /* Translators: %s is a range, such as "Time: 1 ms to 2 ms". */
  g_autofree char *name = g_strdup_printf(_("Remove the limit %s"), text);
  GtkBox *content = g_object_new(GTK_TYPE_BOX, "spacing", 4, NULL);
  gtk_box_append(content, gtk_label_new(text));
  gtk_box_append(content, gtk_image_new_from_icon_name("window-close-symbolic"));
  GtkWidget *chip =
      g_object_new(GTK_TYPE_BUTTON, "child", content, "tooltip-text", _("Remove This Limit"), NULL);
  gtk_widget_add_css_class(chip, "chip");
  kd_widget_set_accessible_name(chip, name);
  g_object_set_data_full(G_OBJECT(chip), "field", g_memdup2(&range->field, sizeof range->field),
                         g_free);
  g_signal_connect_swapped(chip, "clicked", G_CALLBACK(remove_range), self);
  gtk_box_append(self->chips, chip);
}

static void show_chips(KdFilterBar *self, KdResultsModel *model) {
  const GArray *ranges = kd_results_model_get_filter(model)->ranges;
  for (GtkWidget *chip; (chip = gtk_widget_get_first_child(GTK_WIDGET(self->chips)));)
    gtk_box_remove(self->chips, chip);
  for (guint i = 0; i < ranges->len; i++)
    add_chip(self, &g_array_index(ranges, KdRange, i), kd_results_model_get_table(model));
  gtk_widget_set_visible(self->chips_strip, ranges->len > 0);
}

static void show_outcome(KdView *view, KdResultsModel *model) {
  KdFilterBar *self = KD_FILTER_BAR(view);
  const KdDataset *dataset = kd_results_model_get_dataset(model);
  const GError *error = kd_results_model_get_filter_error(model);
  /* Translators: how many results pass the filter, and how many there are. */
  g_autofree char *count = g_strdup_printf(_("%u of %u"), kd_results_model_count_passing(model),
                                           kd_results_model_get_n_rows(model));
  kd_label_show_text(self->count, dataset && dataset->passing ? count : NULL);
  kd_label_show_text(self->problem, error ? error->message : NULL);
  kd_widget_mark_problem(GTK_WIDGET(self->entry), error != NULL, TRUE);
}

static void on_filtered(KdView *view, KdResultsModel *model) {
  show_chips(KD_FILTER_BAR(view), model);
  show_outcome(view, model);
}

static void on_reset(KdView *view, KdResultsModel *model) {
  clear_text(KD_FILTER_BAR(view));
  on_filtered(view, model);
}

static gboolean list_names(KdFilterBar *self, int x, int y, gboolean by_key, GtkTooltip *tooltip) {
  const KdTable *table = kd_results_model_get_table(kd_view_get_model(self));
  if (!table)
    return FALSE;
  g_auto(GStrv) names = kd_filter_get_names(table);
  g_autofree char *list = g_strjoinv(", ", names);
  g_autofree char *text =
      g_strdup_printf(_("A condition in Python’s syntax, with these names: %s"), list);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void kd_filter_bar_class_init(KdFilterBarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KD_VIEW_CLASS(class)->reset = on_reset;
  KD_VIEW_CLASS(class)->changed = show_outcome;
  KD_VIEW_CLASS(class)->filtered = on_filtered;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("results/filter-bar.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdFilterBar, entry);
  gtk_widget_class_bind_template_child(widget_class, KdFilterBar, count);
  gtk_widget_class_bind_template_child(widget_class, KdFilterBar, problem);
  gtk_widget_class_bind_template_child(widget_class, KdFilterBar, chips);
  gtk_widget_class_bind_template_child(widget_class, KdFilterBar, chips_strip);
  gtk_widget_class_bind_template_callback(widget_class, on_typed);
  gtk_widget_class_bind_template_callback(widget_class, clear_text);
  gtk_widget_class_bind_template_callback(widget_class, list_names);
}

static void kd_filter_bar_init(KdFilterBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
