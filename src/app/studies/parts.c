#include "app/studies/parts.h"

#include "app/charts/chart-view.h"
#include "app/studies/code-pane.h"

void kd_studies_set_template(gpointer widget_class, const char *resource) {
  static GtkCssProvider *style;
  if (!style) {
    style = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(style, KD_STUDIES_RESOURCE("studies.css"));
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  }
  g_type_ensure(KD_TYPE_CHART_VIEW);
  g_type_ensure(KD_TYPE_CODE_PANE);
  gtk_widget_class_set_template_from_resource(widget_class, resource);
}

void kd_status_page_say(AdwStatusPage *page, const char *title, const char *description) {
  g_autofree char *valid = g_utf8_make_valid(description ?: "", -1);
  g_autofree char *markup = g_markup_escape_text(valid, -1);
  adw_status_page_set_title(page, title);
  adw_status_page_set_description(page, markup);
}

GtkWidget *kd_label_new_cell(const char *text, float xalign, const char *css_class) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkWidget *label = gtk_label_new(valid);
  gtk_label_set_xalign(GTK_LABEL(label), xalign);
  if (css_class)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

void kd_drop_down_offer(GtkDropDown *drop_down, const char *const *choices, guint selected) {
  g_autoptr(GtkStringList) list = gtk_string_list_new(choices);
  gtk_drop_down_set_model(drop_down, G_LIST_MODEL(list));
  gtk_drop_down_set_selected(drop_down, selected);
}
