#pragma once

#include <adwaita.h>

/* The resource that holds a file of ui/. */
#define KD_UI(path) "/io/github/kdyno/KernelDyno/" path

void kd_widget_set_accessible_name(GtkWidget *widget, const char *name);
/* For one that a template names. In newer GTK, its choice would take the place of that name. */
void kd_drop_down_keep_name(GtkDropDown *drop_down);
/* Plain text, in the AdwToastOverlay that holds the widget. */
void kd_widget_show_toast(gpointer widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Styles the widget as an error or a warning, or as neither if there is no problem. */
void kd_widget_mark_problem(GtkWidget *widget, gboolean has_problem, gboolean is_error);
/* For a child of a GtkPaned that is sometimes hidden. GTK 4.8 then hides the handle too, but still
 * takes the clicks that fall where it was. */
void kd_paned_free_clicks_while_hidden(GtkWidget *child);

/* "Title (Alt+1)", for a tooltip. Free it. */
char *kd_shortcut_describe(const char *title, const char *shortcut);

void kd_list_box_clear(GtkListBox *list);
/* Brings a row into view, if there is such a row. */
void kd_column_view_scroll_to(GtkColumnView *view, guint position);

/* A left-aligned label of plain text that wraps anywhere. `css_class` may be NULL. */
GtkWidget *kd_label_new_wrapping(const char *text, const char *css_class);
/* Sets plain text. NULL or empty text hides the label. */
void kd_label_show_text(GtkLabel *label, const char *text);
/* The same, and frees the text. */
void kd_label_take_text(GtkLabel *label, char *text);
/* The small title above a field or a column of them. */
GtkWidget *kd_label_new_column_title(const char *text);
/* One line of plain text. `css_class` may be NULL. */
GtkWidget *kd_label_new_cell(const char *text, float xalign, const char *css_class);

/* Makes a child of a GtkStack the visible one. */
void kd_stack_show_child(gpointer child);
/* The same for a page, with this text. The description is plain text, or NULL. */
void kd_status_page_show(AdwStatusPage *page, const char *title, const char *description);
void kd_drop_down_take_choices(GtkDropDown *drop_down, GtkStringList *choices, guint selected);
/* Offers an array of strings, and selects `selected` or else the first. It is hidden unless there
 * are several. */
void kd_drop_down_offer(GtkDropDown *drop_down, const GPtrArray *texts, const char *selected);
/* These are for one of strings. The second lets its button cut the text short. */
const char *kd_drop_down_get_text(GtkDropDown *drop_down);
void kd_drop_down_let_shrink(GtkDropDown *drop_down);
