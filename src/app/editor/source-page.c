#include "app/editor/source-page.h"

#include <glib/gi18n.h>

#include "app/widgets.h"

struct _KdSourcePage {
  AdwBin parent;
  GtkTextView *view;
  GtkLabel *restriction;
};

G_DEFINE_FINAL_TYPE(KdSourcePage, kd_source_page, ADW_TYPE_BIN)

static void update_restriction(KdSource *source, KdSourcePage *self) {
  const char *restriction = kd_source_get_restriction(source);
  gtk_text_view_set_editable(self->view, !restriction);
  kd_label_show_text(self->restriction, restriction);
}

GtkWidget *kd_source_page_new(KdSource *source) {
  KdSourcePage *self = g_object_new(KD_TYPE_SOURCE_PAGE, NULL);
  gtk_text_view_set_buffer(self->view, GTK_TEXT_BUFFER(source));
  g_autofree char *name = g_strdup_printf(_("Source of %s"), kd_source_get_label(source));
  kd_widget_set_accessible_name(GTK_WIDGET(self->view), name);
  update_restriction(source, self);
  g_signal_connect_object(source, "modified-changed", G_CALLBACK(update_restriction), self, 0);
  return GTK_WIDGET(self);
}

void kd_source_page_go_to(KdSourcePage *self, guint line, guint column) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->view);
  GtkTextIter place;
  gtk_text_buffer_get_iter_at_line_offset(buffer, &place, CLAMP(line, 1, G_MAXINT) - 1,
                                          CLAMP(column, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor(buffer, &place);
  gtk_text_view_scroll_to_mark(self->view, gtk_text_buffer_get_insert(buffer), 0, TRUE, 1, 0.5);
  gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void kd_source_page_class_init(KdSourcePageClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  g_type_ensure(GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/kdyno/KernelDyno/source-page.ui");
  gtk_widget_class_bind_template_child(widget_class, KdSourcePage, view);
  gtk_widget_class_bind_template_child(widget_class, KdSourcePage, restriction);
}

static void kd_source_page_init(KdSourcePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
