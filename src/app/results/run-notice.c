#include <glib/gi18n.h>

#include "app/results/view.h"
#include "app/widgets/utils.h"
#include "plan/identity.h"
#include "results/series.h"

/* A bar that says when the run on show is paused, cut short, or of another source. */
G_DECLARE_FINAL_TYPE(KdRunNotice, kd_run_notice, KD, RUN_NOTICE, KdView)

struct _KdRunNotice {
  KdView parent_instance;
  GtkLabel *text;
  GtkWidget *button;
};

G_DEFINE_FINAL_TYPE(KdRunNotice, kd_run_notice, KD_TYPE_VIEW)

static gboolean shows_older_source(KdWorkspace *workspace) {
  const KdRun *run = kd_results_model_get_run(kd_workspace_get_model(workspace));
  KdDocument *document = kd_workspace_get_document(workspace);
  const KdValidation *validation = document ? kd_document_get_validation(document) : NULL;
  /* Fingerprints of other versions cannot be compared. */
  return run && run->checks_version == KD_CHECKS_VERSION && run->plan_fingerprint &&
         !run->is_replayed && validation && validation->fingerprint &&
         !g_str_equal(run->plan_fingerprint, validation->fingerprint);
}

/* For a run of an older source. NULL if it is at the project's size, or at all its sizes. */
static char *word_other_size(KdWorkspace *workspace) {
  const KdRun *run = kd_results_model_get_run(kd_workspace_get_model(workspace));
  KdSize written = kd_document_get_validation(kd_workspace_get_document(workspace))->size;
  KdSize size = kd_run_get_size(run);
  if (run->n_sizes > 1 || !size.n_axes || !written.n_axes || kd_size_equal(size, written))
    return NULL;
  g_autofree char *text = kd_size_to_text(size);
  return g_strdup_printf(_("These results are for the problem size %s."), text);
}

static void update(KdView *view, KdWorkspace *workspace) {
  KdRunNotice *self = KD_RUN_NOTICE(view);
  KdTuner *tuner = kd_workspace_get_tuner(workspace);
  gboolean is_tuning = kd_workspace_is_tuning(workspace);
  gboolean is_paused = kd_tuner_get_state(tuner) == KD_TUNE_PAUSED;
  gboolean can_resume = is_tuning;
  const char *text = NULL;
  g_autofree char *other_size = NULL;
  if (is_paused) {
    text = _("Paused. What is under way finishes, and nothing new starts.");
  } else if (shows_older_source(workspace)) {
    other_size = word_other_size(workspace);
    text = is_tuning ? _("This run goes on with the source from before your edits.")
                     : other_size ?: _("These results are from another version of the source or project.");
  } else if (kd_tuner_has_lost_runners(tuner)) {
    text = _("No runner is left. The results so far are kept.");
    can_resume = TRUE;
  }
  kd_label_show_text(self->text, text);
  gtk_widget_set_visible(GTK_WIDGET(self), text != NULL);
  g_object_set(self->button, "label", can_resume ? _("Resume") : _("Tune Again"), "visible",
               !is_tuning || is_paused, "action-name", is_tuning ? "win.pause" : "win.tune", NULL);
}

static void kd_run_notice_class_init(KdRunNoticeClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KD_VIEW_CLASS(class)->workspace_changed = update;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("results/run-notice.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdRunNotice, text);
  gtk_widget_class_bind_template_child(widget_class, KdRunNotice, button);
}

static void kd_run_notice_init(KdRunNotice *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
