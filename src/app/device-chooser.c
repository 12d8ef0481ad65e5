#include "app/device-chooser.h"

#include <glib/gi18n.h>

#include "app/widgets.h"
#include "tuner/devices.h"

struct _KdDeviceChooser {
  AdwBin parent;
  KdDocument *document;
  KdInventory *inventory;
  char *failure;         /* why there is no inventory */
  GCancellable *listing; /* while the runner is being asked */
  char *picked;

  GtkMenuButton *button;
  GtkLabel *name;
  GtkListBox *devices;
  GtkLabel *reasons;
};

G_DEFINE_FINAL_TYPE(KdDeviceChooser, kd_device_chooser, ADW_TYPE_BIN)

static const KdDevice *choose(KdDeviceChooser *self, KdLanguage language, GError **error) {
  const KdDevice *picked =
      self->picked ? kd_devices_choose(self->inventory, language, self->picked, NULL, NULL) : NULL;
  if (picked)
    return picked;
  g_clear_pointer(&self->picked, g_free);
  const KdFindings *findings = kd_document_get_findings(self->document);
  return kd_devices_choose(self->inventory, language, findings ? findings->device_id : NULL,
                           findings ? findings->device_name : NULL, error);
}

static GtkWidget *new_row(const KdDevice *device, gboolean is_chosen) {
  g_autofree char *details = g_strjoin(" · ", device->id, device->driver, device->sensor, NULL);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                "title-lines", 2, "subtitle-lines", 2, NULL);
  g_object_set(row, "title", device->name, "subtitle", details, NULL);
  g_object_set_data_full(G_OBJECT(row), "device", g_strdup(device->id), g_free);
  if (is_chosen) {
    GtkWidget *mark = gtk_image_new_from_icon_name("object-select-symbolic");
    kd_widget_set_accessible_name(mark, _("Chosen"));
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), mark);
  }
  return row;
}

static void add_reason(GString *reasons, const char *reason) {
  if (reason && !strstr(reasons->str, reason))
    g_string_append_printf(reasons, "%s%s", reasons->len ? "\n\n" : "", reason);
}

static const KdDevice *list_devices(KdDeviceChooser *self, GString *reasons) {
  KdLanguage language;
  if (!kd_document_get_language(self->document, &language)) {
    add_reason(reasons, _("Choose the kernel’s language on the Launch page first."));
    return NULL;
  }
  g_autoptr(GError) error = NULL;
  const KdDevice *chosen = choose(self, language, &error);
  for (guint i = 0; i < self->inventory->devices->len; i++) {
    const KdDevice *device = self->inventory->devices->pdata[i];
    if (kd_device_runs(device, language))
      gtk_list_box_append(self->devices, new_row(device, device == chosen));
  }
  if (chosen && !chosen->sensor && chosen->sensor_problem) {
    g_autofree char *why = g_strdup_printf(_("Power is not measured. %s"), chosen->sensor_problem);
    add_reason(reasons, why);
  }
  add_reason(reasons, error ? error->message : NULL);
  for (guint i = 0; i < self->inventory->problems->len; i++)
    add_reason(reasons, self->inventory->problems->pdata[i]);
  return chosen;
}

static void update(KdDeviceChooser *self) {
  GtkWidget *row;
  while ((row = gtk_widget_get_first_child(GTK_WIDGET(self->devices))))
    gtk_list_box_remove(self->devices, row);

  g_autoptr(GString) reasons = g_string_new(self->failure);
  const KdDevice *chosen = self->inventory && self->document ? list_devices(self, reasons) : NULL;
  gtk_widget_set_visible(GTK_WIDGET(self->devices),
                         gtk_list_box_get_row_at_index(self->devices, 0) != NULL);
  kd_label_show_text(self->reasons, reasons->len ? reasons->str : NULL);
  gtk_label_set_text(self->name, self->listing ? _("Looking for Devices…")
                                 : chosen      ? chosen->name
                                               : _("No Device"));
  kd_widget_mark_problem(GTK_WIDGET(self->name), !chosen && !self->listing, TRUE);
}

static void list_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  GError *error = NULL;
  KdInventory *inventory = kd_devices_list(NULL, cancellable, &error);
  if (inventory)
    g_task_return_pointer(task, inventory, (GDestroyNotify)kd_inventory_free);
  else
    g_task_return_error(task, error);
}

static void on_listed(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  KdInventory *inventory = g_task_propagate_pointer(G_TASK(result), &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdDeviceChooser *self = data;
  g_clear_object(&self->listing);
  g_clear_pointer(&self->inventory, kd_inventory_free);
  g_free(self->failure);
  self->inventory = inventory;
  self->failure = error ? g_strdup(error->message) : NULL;
  update(self);
}

static void start_listing(KdDeviceChooser *self) {
  if (self->listing)
    return;
  self->listing = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->listing, on_listed, self);
  g_task_run_in_thread(task, list_in_thread);
  update(self);
}

static void on_row_activated(KdDeviceChooser *self, GObject *row) {
  g_free(self->picked);
  self->picked = g_strdup(g_object_get_data(row, "device"));
  gtk_menu_button_popdown(self->button);
  update(self);
}

void kd_device_chooser_set_document(KdDeviceChooser *self, KdDocument *document) {
  if (self->document)
    g_signal_handlers_disconnect_by_data(self->document, self);
  g_set_object(&self->document, document);
  g_clear_pointer(&self->picked, g_free);
  if (!document)
    return;
  g_signal_connect_object(document, "checked", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  if (!self->inventory)
    start_listing(self);
  update(self);
}

const char *kd_device_chooser_get_picked(KdDeviceChooser *self) {
  return self->picked;
}

static void kd_device_chooser_dispose(GObject *object) {
  KdDeviceChooser *self = KD_DEVICE_CHOOSER(object);
  kd_device_chooser_set_document(self, NULL);
  g_cancellable_cancel(self->listing);
  g_clear_object(&self->listing);
  g_clear_pointer(&self->inventory, kd_inventory_free);
  g_clear_pointer(&self->failure, g_free);
  G_OBJECT_CLASS(kd_device_chooser_parent_class)->dispose(object);
}

static void kd_device_chooser_class_init(KdDeviceChooserClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = kd_device_chooser_dispose;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/kdyno/KernelDyno/device-chooser.ui");
  gtk_widget_class_bind_template_child(widget_class, KdDeviceChooser, button);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceChooser, name);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceChooser, devices);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceChooser, reasons);
  gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback(widget_class, start_listing);
}

static void kd_device_chooser_init(KdDeviceChooser *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  kd_widget_set_accessible_name(GTK_WIDGET(self->button), _("Device"));
}
