#pragma once

/* What the files that make up KdWindow share. */

#include "app/banner.h"
#include "app/device-chooser.h"
#include "app/results/results-pane.h"
#include "app/setup/setup-pane.h"
#include "app/welcome.h"
#include "app/window.h"

/* Where the user is going once the tune has stopped and the changes are dealt with. */
typedef enum { KD_LEAVE_TO_PROJECT, KD_LEAVE_TO_EXAMPLE, KD_LEAVE_TO_CLOSE } KdLeave;

struct _KdWindow {
  AdwApplicationWindow parent;
  KdDocument *document;  /* NULL on the welcome page */
  KdTuning *tuning;      /* while it runs */
  GCancellable *loading; /* while a project is being opened */
  gboolean is_stopping;
  gboolean is_saving;
  guint exports; /* being written */

  KdLeave leave;
  char *leave_path;
  gboolean leave_is_waiting; /* for a tune, a save or an export to end */

  AdwWindowTitle *title;
  GtkWidget *open_button;
  GMenu *open_menu;
  GtkStack *run_buttons;
  KdDeviceChooser *devices;
  GtkMenuButton *export_button;
  KdBanner *banner;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  KdWelcome *welcome;
  GtkPaned *halves;
  GtkPaned *project_half;
  KdResultsPane *results;
};

/* window.c */
void kd_window_set_document(KdWindow *self, KdDocument *document);
/* Brings the title, the buttons and the actions into line with the state. */
void kd_window_update(KdWindow *self);
void kd_window_toast(KdWindow *self, const char *plain_text);
/* The project's folder or NULL, and its file's name without ".json". Free both. */
char *kd_window_get_folder(KdWindow *self);
char *kd_window_get_stem(KdWindow *self);

/* window-actions.c */
void kd_window_add_actions(KdWindow *self);
void kd_window_update_actions(KdWindow *self);

/* window-files.c */
void kd_window_leave(KdWindow *self, KdLeave leave, const char *path);
/* Call when a tune, a save or an export has ended. A failure keeps the user where they are. */
void kd_window_end_work(KdWindow *self, const char *failure_heading, const GError *error);
void kd_window_save(KdWindow *self);

/* window-tuning.c */
void kd_window_tune(KdWindow *self);
void kd_window_stop(KdWindow *self);

/* window-export.c */
GMenuModel *kd_window_new_export_menu(void);
void kd_window_export(KdWindow *self, const char *format_name);

/* window-layout.c */
void kd_window_restore_layout(KdWindow *self);
void kd_window_store_layout(KdWindow *self);
