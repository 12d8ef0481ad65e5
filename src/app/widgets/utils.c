#include "app/widgets/utils.h"

void kd_widget_set_accessible_name(GtkWidget *widget, const char *name) {
  /* A button or a drop-down is labelled by its own content, and that would win over the name. */
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void kd_drop_down_keep_name(GtkDropDown *drop_down) {
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(drop_down), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

void kd_widget_show_toast(gpointer widget, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *markup = g_markup_escape_text(text, -1);
  GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
  adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), adw_toast_new(markup));
}

void kd_widget_mark_problem(GtkWidget *widget, gboolean has_problem, gboolean is_error) {
  gtk_widget_remove_css_class(widget, "error");
  gtk_widget_remove_css_class(widget, "warning");
  if (has_problem)
    gtk_widget_add_css_class(widget, is_error ? "error" : "warning");
}

static void switch_paned_gestures(GtkWidget *child) {
  GtkWidget *paned = gtk_widget_get_parent(child);
  if (!paned)
    return;
  gboolean has_handle = TRUE;
  GtkWidget *sides[] = {gtk_paned_get_start_child(GTK_PANED(paned)),
                        gtk_paned_get_end_child(GTK_PANED(paned))};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
    has_handle &= sides[i] && gtk_widget_get_visible(sides[i]);
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(paned);
  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_GESTURE_DRAG(controller))
      gtk_event_controller_set_propagation_phase(controller,
                                                 has_handle ? GTK_PHASE_CAPTURE : GTK_PHASE_NONE);
  }
}

void kd_paned_free_clicks_while_hidden(GtkWidget *child) {
  g_signal_connect(child, "notify::visible", G_CALLBACK(switch_paned_gestures), NULL);
  switch_paned_gestures(child);
}

char *kd_shortcut_describe(const char *title, const char *shortcut) {
  guint key;
  GdkModifierType modifiers;
  gtk_accelerator_parse(shortcut, &key, &modifiers);
  g_autofree char *keys = gtk_accelerator_get_label(key, modifiers);
  return g_strdup_printf("%s (%s)", title, keys);
}

void kd_column_view_scroll_to(GtkColumnView *view, guint position) {
  GtkSelectionModel *rows = gtk_column_view_get_model(view);
  if (!rows || position >= g_list_model_get_n_items(G_LIST_MODEL(rows)))
    return;
  /* Before GTK 4.12 only the list inside a column view can be told to scroll. */
  GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(view));
  while (child && !GTK_IS_LIST_VIEW(child))
    child = gtk_widget_get_next_sibling(child);
  if (child)
    gtk_widget_activate_action(child, "list.scroll-to-item", "u", position);
}

void kd_list_box_clear(GtkListBox *list) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

GtkWidget *kd_label_new_wrapping(const char *text, const char *css_class) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                  PANGO_WRAP_WORD_CHAR, "xalign", 0.0, NULL);
  if (css_class)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

void kd_label_show_text(GtkLabel *label, const char *text) {
  /* Setting the same text again would drop what the user has selected of it. */
  if (!g_str_equal(gtk_label_get_text(label), text ?: ""))
    gtk_label_set_text(label, text ?: "");
  gtk_widget_set_visible(GTK_WIDGET(label), text && *text);
}

void kd_label_take_text(GtkLabel *label, char *text) {
  kd_label_show_text(label, text);
  g_free(text);
}

GtkWidget *kd_label_new_column_title(const char *text) {
  const char *classes[] = {"caption", "dim-label", "column-title", NULL};
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "css-classes", classes, NULL);
}

void kd_stack_show_child(gpointer child) {
  gtk_stack_set_visible_child(GTK_STACK(gtk_widget_get_parent(child)), child);
}

void kd_status_page_show(AdwStatusPage *page, const char *title, const char *description) {
  g_autofree char *valid = g_utf8_make_valid(description ?: "", -1);
  g_autofree char *markup = g_markup_escape_text(valid, -1);
  adw_status_page_set_title(page, title);
  adw_status_page_set_description(page, markup);
  kd_stack_show_child(page);
}

GtkWidget *kd_label_new_cell(const char *text, float xalign, const char *css_class) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkWidget *label = gtk_label_new(valid);
  gtk_label_set_xalign(GTK_LABEL(label), xalign);
  if (css_class)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

void kd_drop_down_take_choices(GtkDropDown *drop_down, GtkStringList *choices, guint selected) {
  gtk_drop_down_set_model(drop_down, G_LIST_MODEL(choices));
  gtk_drop_down_set_selected(drop_down, selected);
  g_object_unref(choices);
}

static gboolean offers(GtkDropDown *drop_down, const GPtrArray *texts) {
  GListModel *model = gtk_drop_down_get_model(drop_down);
  gboolean is_same = model && g_list_model_get_n_items(model) == texts->len;
  for (guint i = 0; is_same && i < texts->len; i++)
    is_same = g_str_equal(gtk_string_list_get_string(GTK_STRING_LIST(model), i), texts->pdata[i]);
  return is_same;
}

void kd_drop_down_offer(GtkDropDown *drop_down, const GPtrArray *texts, const char *selected) {
  guint position = 0;
  if (selected)
    g_ptr_array_find_with_equal_func((GPtrArray *)texts, selected, g_str_equal, &position);
  if (offers(drop_down, texts)) {
    gtk_drop_down_set_selected(drop_down, position);
  } else {
    GtkStringList *choices = gtk_string_list_new(NULL);
    for (guint i = 0; i < texts->len; i++)
      gtk_string_list_append(choices, texts->pdata[i]);
    kd_drop_down_take_choices(drop_down, choices, position);
  }
  gtk_widget_set_visible(GTK_WIDGET(drop_down), texts->len > 1);
}

const char *kd_drop_down_get_text(GtkDropDown *drop_down) {
  GtkStringObject *item = gtk_drop_down_get_selected_item(drop_down);
  return item ? gtk_string_object_get_string(item) : NULL;
}

static void bind_short_label(GtkListItemFactory *factory, GtkListItem *item) {
  const char *text = gtk_string_object_get_string(gtk_list_item_get_item(item));
  GtkWidget *label = kd_label_new_cell(text, 0, NULL);
  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
  gtk_list_item_set_child(item, label);
}

void kd_drop_down_let_shrink(GtkDropDown *drop_down) {
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "bind", G_CALLBACK(bind_short_label), NULL);
  gtk_drop_down_set_list_factory(drop_down, gtk_drop_down_get_factory(drop_down));
  gtk_drop_down_set_factory(drop_down, factory);
}
