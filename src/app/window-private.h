#pragma once

/* What the files that make up KdWindow share. */

#include "app/banner.h"
#include "app/draft.h"
#include "app/live-compiler.h"
#include "app/results/results-pane.h"
#include "app/running/running.h"
#include "app/setup/setup-pane.h"
#include "app/targets/device-chooser.h"
#include "app/welcome.h"
#include "app/window.h"

/* Where the user is going once the tune has stopped and the changes are dealt with. */
typedef enum {
  KD_LEAVE_TO_PROJECT,
  KD_LEAVE_TO_EXAMPLE,
  KD_LEAVE_TO_NEW,
  KD_LEAVE_TO_CLOSE
} KdLeave;

typedef void (*KdApproved)(KdWindow *self);

struct _KdWindow {
  AdwApplicationWindow parent;
  KdDocument *document;  /* NULL on the welcome page, and for results with no project */
  char *recording_path;  /* of such results */
  KdTuning *tuning;      /* while it runs */
  GCancellable *loading; /* while a project is being opened */
  KdRunning running;
  gboolean is_stopping;
  gboolean is_saving;
  guint exports; /* being written */

  KdLeave leave;
  char *leave_path;
  gboolean leave_is_waiting; /* for a tune, a save or an export to end */

  KdDraft *draft;
  KdLiveCompiler *compiler;
  gboolean may_compile; /* the user has edited or run this project */

  GHashTable *approved;   /* the approvals given in this window */
  KdApproved after_check; /* waits for the document's check */
  KdApproved after_dialog;
  GStrv shown_commands;

  AdwWindowTitle *title;
  GtkWidget *open_button;
  GMenu *open_menu;
  GtkSpinner *opening;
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

static inline KdResultsModel *kd_window_get_model(KdWindow *self) {
  return kd_results_pane_get_model(self->results);
}

/* window.c */
/* NULL gives the whole window to the results. */
void kd_window_set_document(KdWindow *self, KdDocument *document);
/* Brings the title, the buttons and the actions into line with the state. */
void kd_window_update(KdWindow *self);
void kd_window_toast(KdWindow *self, const char *plain_text);
/* The project's folder or NULL, and its file's name without ".json". Free both. */
char *kd_window_get_folder(KdWindow *self);
char *kd_window_get_stem(KdWindow *self);
/* The recording or results file that is shown with no project, or NULL. */
const char *kd_window_get_recording_path(KdWindow *self);

/* window-editing.c */
void kd_window_begin_editing(KdWindow *self, KdDocument *document);
void kd_window_end_editing(KdWindow *self);
void kd_window_add_editing_actions(KdWindow *self);
/* Starts or cancels the background compile, as the state allows. */
void kd_window_update_compiler(KdWindow *self);
/* Opens the tab of the file with this label, at a line that counts from 1. */
void kd_window_show_source(KdWindow *self, const char *file_label, guint line);

/* window-approval.c */
/* Call before anything of the open project is compiled or run. `approved` is called, perhaps at
 * once, when the document as it then stands has no errors and the user has allowed every command
 * that it names. Otherwise the user is shown why, and it is never called. */
void kd_window_approve_commands(KdWindow *self, KdApproved approved);
/* Call when the document has been checked. */
void kd_window_continue_approval(KdWindow *self);
/* By the latest findings, which must exist. Free it. */
GStrv kd_window_list_unapproved(KdWindow *self);

/* window-actions.c */
void kd_window_add_actions(KdWindow *self);
void kd_window_update_actions(KdWindow *self);

/* window-files.c */
void kd_window_accept_drops(KdWindow *self);
void kd_window_leave(KdWindow *self, KdLeave leave, const char *path);
/* Call when a tune, a save or an export has ended. A failure keeps the user where they are. */
void kd_window_end_work(KdWindow *self, const char *failure_heading, const GError *error);
void kd_window_save(KdWindow *self);

/* export/actions.c */
GMenuModel *kd_window_new_export_menu(void);
void kd_window_export(KdWindow *self, const char *format_name);
void kd_window_export_row(KdWindow *self);
void kd_window_export_chart(KdWindow *self, const char *extension);

/* window-layout.c */
void kd_window_restore_layout(KdWindow *self);
void kd_window_store_layout(KdWindow *self);
