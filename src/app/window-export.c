#include <glib/gi18n.h>

#include "app/dialogs.h"
#include "app/window-private.h"
#include "formats/export.h"

typedef struct {
  const KdExportFormat *format;
  char *results_path;
  KdRun *run;
  char *path;
} Export;

static void free_export(gpointer data) {
  Export *export = data;
  g_free(export->results_path);
  kd_run_free(export->run);
  g_free(export->path);
  g_free(export);
}

static void export_in_thread(GTask *task, gpointer source, gpointer data,
                             GCancellable *cancellable) {
  const Export *export = data;
  GError *error = NULL;
  g_autoptr(KdStore) store = kd_store_open(export->results_path, KD_STORE_READ, &error);
  if (store && kd_export_save(export->format, store, export->run, export->path, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void on_exported(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(KdWindow) self = data;
  g_autoptr(GError) error = NULL;
  if (g_task_propagate_boolean(G_TASK(result), &error)) {
    const Export *export = g_task_get_task_data(G_TASK(result));
    g_autofree char *name = g_filename_display_basename(export->path);
    g_autofree char *text = g_strdup_printf(_("Exported “%s”"), name);
    kd_window_toast(self, text);
  }
  self->exports--;
  kd_window_end_work(self, _("Could Not Export"), error);
}

static void export_to(GtkWindow *window, const char *path, gconstpointer format) {
  KdWindow *self = KD_WINDOW(window);
  const char *results_path;
  const KdRun *run;
  if (!kd_results_pane_get_run(self->results, &results_path, &run)) {
    kd_window_toast(self, _("There are no results to export"));
    return;
  }
  Export *export = g_new(Export, 1);
  *export = (Export){format, g_strdup(results_path), kd_run_copy(run), g_strdup(path)};
  self->exports++;
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_exported, g_object_ref(self));
  g_task_set_task_data(task, export, free_export);
  g_task_run_in_thread(task, export_in_thread);
}

void kd_window_export(KdWindow *self, const char *format_name) {
  g_autoptr(GError) error = NULL;
  const KdExportFormat *format = kd_export_find_format(format_name, &error);
  if (!format) {
    kd_banner_add_error(self->banner, _("Could Not Export"), error);
    return;
  }
  /* The suffix keeps the proposed name off the project's own file and its kernel's header. */
  g_autofree char *stem = kd_window_get_stem(self);
  g_autofree char *name = g_strconcat(stem, "-tuned", format->extension, NULL);
  g_autofree char *folder = kd_window_get_folder(self);
  kd_dialog_choose_export(GTK_WINDOW(self), folder, name, export_to, format);
}

GMenuModel *kd_window_new_export_menu(void) {
  GMenu *menu = g_menu_new();
  const KdExportFormat *format;
  for (guint i = 0; (format = kd_export_get_format(i)); i++) {
    /* Translators: a menu item that opens a file chooser; %s is a format, such as "C Header". */
    g_autofree char *label = g_strdup_printf(_("%s…"), _(format->label));
    g_autofree char *action = g_strconcat("win.export::", format->name, NULL);
    g_menu_append(menu, label, action);
  }
  return G_MENU_MODEL(menu);
}
