#include "app/banner.h"

#include "app/widgets.h"

/* Older messages make way, so that a talkative run cannot pile up widgets. */
#define MAX_MESSAGES 20
/* A message may quote a compiler's log, and laying it out happens on the main loop. */
#define MAX_MESSAGE_BYTES 8000

struct _KdBanner {
  AdwBin parent;
  GtkRevealer *revealer;
  GtkWidget *bar;
  GtkImage *icon;
  GtkBox *messages;
  guint count;
};

G_DEFINE_FINAL_TYPE(KdBanner, kd_banner, ADW_TYPE_BIN)

static void show_kind(KdBanner *self, gboolean is_error) {
  const char *classes[] = {"notices", is_error ? "failed" : NULL, NULL};
  gtk_widget_set_css_classes(self->bar, classes);
  gtk_image_set_from_icon_name(self->icon,
                               is_error ? "dialog-error-symbolic" : "dialog-information-symbolic");
}

/* The newest is on top, where it needs no scrolling. */
static void add_message(KdBanner *self, const char *text, const char *css_class) {
  gboolean was_dismissed = !gtk_revealer_get_reveal_child(self->revealer);
  if (was_dismissed)
    show_kind(self, FALSE);
  for (; self->count > (was_dismissed ? 0 : MAX_MESSAGES); self->count--)
    gtk_box_remove(self->messages, gtk_widget_get_last_child(GTK_WIDGET(self->messages)));

  g_autofree char *valid = g_utf8_make_valid(text, MIN(strlen(text), MAX_MESSAGE_BYTES));
  GtkWidget *label = kd_label_new_wrapping(valid, css_class);
  gtk_label_set_selectable(GTK_LABEL(label), css_class == NULL);
  gtk_box_prepend(self->messages, label);
  self->count++;
  gtk_revealer_set_reveal_child(self->revealer, TRUE);
}

void kd_banner_add_error(KdBanner *self, const char *heading, const GError *error) {
  add_message(self, error->message, NULL);
  add_message(self, heading, "heading");
  show_kind(self, TRUE);
}

void kd_banner_add_notice(KdBanner *self, const char *text) {
  add_message(self, text, NULL);
}

void kd_banner_dismiss(KdBanner *self) {
  gtk_revealer_set_reveal_child(self->revealer, FALSE);
}

static void kd_banner_class_init(KdBannerClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/kdyno/KernelDyno/banner.ui");
  gtk_widget_class_bind_template_child(widget_class, KdBanner, revealer);
  gtk_widget_class_bind_template_child(widget_class, KdBanner, bar);
  gtk_widget_class_bind_template_child(widget_class, KdBanner, icon);
  gtk_widget_class_bind_template_child(widget_class, KdBanner, messages);
  gtk_widget_class_bind_template_callback(widget_class, kd_banner_dismiss);
}

static void kd_banner_init(KdBanner *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
