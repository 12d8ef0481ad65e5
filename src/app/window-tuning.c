#include <glib/gi18n.h>

#include "app/window-private.h"

static void on_finished(KdWindow *self) {
  g_autoptr(KdTuning) tuning = g_steal_pointer(&self->tuning);
  self->is_stopping = FALSE;
  kd_window_end_work(self,
                     kd_tuning_get_run(tuning) ? _("Tuning Ended Early") : _("Could Not Tune"),
                     kd_tuning_get_error(tuning));
}

/* A run repeats the project's warnings, which are already shown beside their fields. */
static void on_notice(KdWindow *self, const char *text) {
  const KdFindings *findings = kd_document_get_findings(self->document);
  for (guint i = 0; findings && i < findings->problems->len; i++)
    if (g_str_has_suffix(text, ((const KdProblem *)findings->problems->pdata[i])->message))
      return;
  kd_banner_add_notice(self->banner, text);
}

static gboolean is_known_to_fail(KdDocument *document) {
  return !kd_document_is_checking(document) && !kd_document_get_findings(document)->can_tune;
}

void kd_window_tune(KdWindow *self) {
  if (is_known_to_fail(self->document)) {
    kd_setup_pane_show_problems(KD_SETUP_PANE(gtk_paned_get_end_child(self->project_half)));
    kd_window_toast(self, _("Mend the project’s problems before tuning"));
    return;
  }
  kd_banner_dismiss(self->banner);
  g_autoptr(KdProject) project = kd_document_snapshot(self->document);
  g_autofree char *device = g_strdup(kd_device_chooser_get_picked(self->devices));
  self->tuning = kd_tuning_start(project, &(KdTuneOptions){.device = device});
  kd_results_pane_follow(self->results, self->tuning);
  g_signal_connect_object(self->tuning, "notice", G_CALLBACK(on_notice), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->tuning, "finished", G_CALLBACK(on_finished), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  kd_window_update(self);
}

void kd_window_stop(KdWindow *self) {
  if (!self->tuning)
    return;
  self->is_stopping = TRUE;
  kd_tuning_stop(self->tuning);
  kd_window_update(self);
}
