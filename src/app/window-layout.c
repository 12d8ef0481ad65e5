#include "app/window-private.h"
#include "base/installation.h"
#include "config.h"

/* NULL where the schema is not installed, as in the build folder. */
static GSettings *open_settings(void) {
  /* GLib alone would not look under a prefix that XDG_DATA_DIRS lacks. */
  g_autofree char *folder = kd_installation_locate(KD_BIN_TO_DATADIR "/glib-2.0/schemas");
  GSettingsSchemaSource *usual = g_settings_schema_source_get_default();
  g_autoptr(GSettingsSchemaSource) own =
      g_settings_schema_source_new_from_directory(folder, usual, FALSE, NULL);
  GSettingsSchemaSource *source = own ? own : usual;
  g_autoptr(GSettingsSchema) schema =
      source ? g_settings_schema_source_lookup(source, KD_APPLICATION_ID, TRUE) : NULL;
  return schema ? g_settings_new_full(schema, NULL, NULL) : NULL;
}

typedef void (*Transfer)(GSettings *settings, const char *key, gpointer object,
                         const char *property);

static void transfer_layout(KdWindow *self, Transfer transfer) {
  g_autoptr(GSettings) settings = open_settings();
  if (!settings)
    return;
  transfer(settings, "window-width", self, "default-width");
  transfer(settings, "window-height", self, "default-height");
  transfer(settings, "window-maximized", self, "maximized");
  transfer(settings, "project-width", self->halves, "position");
  transfer(settings, "editor-height", self->project_half, "position");
}

/* A binding copies the value once as it is made, and converts its type. */
static void restore(GSettings *settings, const char *key, gpointer object, const char *property) {
  g_settings_bind(settings, key, object, property,
                  G_SETTINGS_BIND_GET | G_SETTINGS_BIND_NO_SENSITIVITY);
  g_settings_unbind(object, property);
}

static void store(GSettings *settings, const char *key, gpointer object, const char *property) {
  g_settings_bind(settings, key, object, property,
                  G_SETTINGS_BIND_SET | G_SETTINGS_BIND_NO_SENSITIVITY);
  g_settings_unbind(object, property);
}

void kd_window_restore_layout(KdWindow *self) {
  transfer_layout(self, restore);
}

void kd_window_store_layout(KdWindow *self) {
  transfer_layout(self, store);
}
