#include <glib/gi18n.h>

#include "app/dialogs.h"
#include "app/examples.h"
#include "app/window-private.h"

/* A load is cancelled when the window goes or another begins, and then `data` is not used. */
static gboolean was_abandoned(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void end_loading(KdWindow *self, KdDocument *document, const GError *error) {
  g_clear_object(&self->loading);
  if (document)
    kd_window_set_document(self, document);
  else
    kd_banner_add_error(self->banner, _("Could Not Open the Project"), error);
  kd_window_update(self);
}

static void on_loaded(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdDocument) document = kd_document_load_finish(result, &error);
  if (!was_abandoned(error))
    end_loading(data, document, error);
}

static void copy_in_thread(GTask *task, gpointer source, gpointer path, GCancellable *cancellable) {
  GError *error = NULL;
  char *copy = kd_example_copy(path, &error);
  if (copy)
    g_task_return_pointer(task, copy, g_free);
  else
    g_task_return_error(task, error);
}

static void on_example_copied(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = g_task_propagate_pointer(G_TASK(result), &error);
  if (path)
    kd_document_load_async(path, g_task_get_cancellable(G_TASK(result)), on_loaded, data);
  else if (!was_abandoned(error))
    end_loading(data, NULL, error);
}

/* The present project stays until the next one has loaded, so a failure loses nothing. */
static void go(GtkWindow *window) {
  KdWindow *self = KD_WINDOW(window);
  if (self->leave == KD_LEAVE_TO_CLOSE) {
    kd_window_store_layout(self);
    gtk_window_destroy(window);
    return;
  }
  g_cancellable_cancel(self->loading);
  g_clear_object(&self->loading);
  self->loading = g_cancellable_new();
  if (self->leave == KD_LEAVE_TO_EXAMPLE) {
    g_autoptr(GTask) task = g_task_new(NULL, self->loading, on_example_copied, self);
    g_task_set_task_data(task, g_strdup(self->leave_path), g_free);
    g_task_run_in_thread(task, copy_in_thread);
  } else {
    kd_document_load_async(self->leave_path, self->loading, on_loaded, self);
  }
  kd_window_update(self);
}

static void continue_leaving(KdWindow *self);

static void save_and_leave(GtkWindow *window) {
  kd_window_save(KD_WINDOW(window));
  continue_leaving(KD_WINDOW(window));
}

/* The run may have ended by itself while the question was open. */
static void stop_and_leave(GtkWindow *window) {
  kd_window_stop(KD_WINDOW(window));
  continue_leaving(KD_WINDOW(window));
}

static void continue_leaving(KdWindow *self) {
  self->leave_is_waiting = self->is_stopping || self->is_saving || self->exports > 0;
  if (self->leave_is_waiting)
    return;
  if (self->tuning) {
    kd_dialog_ask_to_stop(GTK_WINDOW(self), stop_and_leave);
  } else if (self->document && kd_document_is_modified(self->document)) {
    g_autofree char *name = kd_window_get_stem(self);
    kd_dialog_ask_to_save(GTK_WINDOW(self), name, save_and_leave, go);
  } else {
    go(GTK_WINDOW(self));
  }
}

void kd_window_leave(KdWindow *self, KdLeave leave, const char *path) {
  if (kd_dialog_is_asking(GTK_WINDOW(self)))
    return;
  self->leave = leave;
  g_free(self->leave_path);
  self->leave_path = g_strdup(path);
  continue_leaving(self);
}

void kd_window_end_work(KdWindow *self, const char *failure_heading, const GError *error) {
  kd_window_update(self);
  if (error) {
    self->leave_is_waiting = FALSE;
    kd_banner_add_error(self->banner, failure_heading, error);
  } else if (self->leave_is_waiting) {
    continue_leaving(self);
  }
}

static void on_saved(GObject *document, GAsyncResult *result, gpointer data) {
  g_autoptr(KdWindow) self = data;
  g_autoptr(GError) error = NULL;
  kd_document_save_finish(KD_DOCUMENT(document), result, &error);
  self->is_saving = FALSE;
  kd_window_end_work(self, _("Could Not Save"), error);
}

void kd_window_save(KdWindow *self) {
  if (self->is_saving)
    return;
  self->is_saving = TRUE;
  kd_document_save_async(self->document, on_saved, g_object_ref(self));
  kd_window_update(self);
}
