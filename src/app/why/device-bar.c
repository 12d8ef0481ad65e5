#include "app/why/device-bar.h"

#include <glib/gi18n.h>

#include "app/why/device-jobs.h"
#include "app/widgets/utils.h"
#include "results/series.h"

struct _KdDeviceBar {
  KdView parent_instance;
  GtkButton *measure;
  GtkWidget *profile, *buttons, *progress, *stop;
  GtkLabel *activity, *waiting, *outcome;
  const KdExplanation *explanation;
};

G_DEFINE_FINAL_TYPE(KdDeviceBar, kd_device_bar, KD_TYPE_VIEW)

static guint measured_signal;

static gboolean can_start(KdDeviceBar *self) {
  return self->explanation && self->explanation->row != KD_NO_ROW &&
         kd_workspace_is_idle(kd_view_get_workspace(self)) &&
         !kd_results_model_get_run(kd_view_get_model(self))->is_replayed;
}

static gboolean can_profile(KdDeviceBar *self) {
  if (!can_start(self) || !kd_view_has_document(self))
    return FALSE;
  KdLanguage language = kd_results_model_get_run(kd_view_get_model(self))->language;
  return kd_language_is_host(language) || kd_language_is_cuda(language);
}

/* NULL ends it. */
static void show_activity(KdDeviceBar *self, const char *text) {
  gboolean has_focus = gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL;
  kd_label_show_text(self->activity, text);
  kd_label_show_text(self->waiting, NULL);
  kd_label_show_text(self->outcome, NULL);
  gtk_widget_set_visible(self->progress, text != NULL);
  gtk_widget_set_visible(self->buttons, text == NULL);
  if (has_focus)
    gtk_widget_grab_focus(text ? self->stop : GTK_WIDGET(self->measure));
}

static void stop(KdDeviceBar *self) {
  kd_view_cancel(self);
  show_activity(self, NULL);
}

static void update(KdView *view, KdWorkspace *workspace) {
  KdDeviceBar *self = KD_DEVICE_BAR(view);
  if (kd_workspace_is_tuning(workspace))
    stop(self);
  gboolean can_measure = can_start(self) && self->explanation->probes->len > 0;
  gboolean is_needed = can_measure && self->explanation->lacks_peaks;
  gtk_widget_set_visible(GTK_WIDGET(self->measure), can_measure);
  gtk_button_set_label(self->measure, is_needed ? _("Measure Peaks") : _("Measure Again"));
  (is_needed ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->measure),
                                                                       "suggested-action");
  gtk_widget_set_visible(self->profile, can_profile(self));
}

void kd_device_bar_set_explanation(KdDeviceBar *self, const KdExplanation *explanation) {
  self->explanation = explanation;
  update(KD_VIEW(self), kd_view_get_workspace(self));
}

static void on_finished(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  const KdDeviceJob *job = kd_device_job_finish(result, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdDeviceBar *self = data;
  /* Counters are new columns of the table. */
  if (job->project && !error)
    kd_results_model_load_run(kd_view_get_model(self), job->options.results_path, job->run->id);
  show_activity(self, NULL);
  kd_label_show_text(self->outcome, error ? error->message : job->notices->str);
  if (job->peaks)
    g_signal_emit(self, measured_signal, 0, job->peaks);
}

/* FALSE if the target cannot be used. */
static gboolean prepare(KdDeviceBar *self, gboolean may_change_device, KdDeviceJob *job) {
  KdResultsModel *model = kd_view_get_model(self);
  if (!kd_workspace_make_options(kd_view_get_workspace(self), may_change_device, &job->options))
    return FALSE;
  job->options.results_path = g_strdup(kd_results_model_get_path(model));
  job->run = kd_run_copy(kd_results_model_get_run(model));
  return TRUE;
}

static void on_measure(KdDeviceBar *self) {
  KdDeviceJob job = {0};
  if (!can_start(self) || !prepare(self, FALSE, &job))
    return;
  /* The chosen device may be for another language than the run's. */
  g_clear_pointer(&job.options.device, g_free);
  job.options.fresh = !self->explanation->lacks_peaks;
  job.peaks = kd_peaks_copy(self->explanation->evidence->peaks);
  job.probes = g_array_copy(self->explanation->probes);
  show_activity(self, _("Measuring the device’s peaks…"));
  kd_device_job_measure_async(job, self->waiting, kd_view_renew_cancellable(self), on_finished,
                              self);
}

static void profile(gpointer data, gboolean may_change_device) {
  KdDeviceBar *self = data;
  KdDeviceJob job = {0};
  if (!can_profile(self) || !prepare(self, may_change_device, &job))
    return;
  job.project = kd_document_snapshot(kd_view_get_document(self));
  job.options.size = kd_workspace_get_shown_size(kd_view_get_workspace(self));
  show_activity(self, _("Profiling the winner and the default…"));
  kd_device_job_profile_async(job, self->waiting, kd_view_renew_cancellable(self), on_finished,
                              self);
}

static void on_profile(KdDeviceBar *self) {
  kd_workspace_approve(kd_view_get_workspace(self), TRUE, profile, self);
}

static void on_reset(KdView *view, KdResultsModel *model) {
  stop(KD_DEVICE_BAR(view));
}

static void kd_device_bar_class_init(KdDeviceBarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KD_VIEW_CLASS(class)->workspace_changed = update;
  KD_VIEW_CLASS(class)->reset = on_reset;
  measured_signal = g_signal_new("measured", KD_TYPE_DEVICE_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("why/device-bar.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, measure);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, profile);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, buttons);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, progress);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, stop);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, activity);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, waiting);
  gtk_widget_class_bind_template_child(widget_class, KdDeviceBar, outcome);
  gtk_widget_class_bind_template_callback(widget_class, on_measure);
  gtk_widget_class_bind_template_callback(widget_class, on_profile);
  gtk_widget_class_bind_template_callback_full(widget_class, "on_stop", G_CALLBACK(stop));
}

static void kd_device_bar_init(KdDeviceBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  /* The bar has half of the view, which must fit a small window. */
  gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(self->profile))),
                          PANGO_ELLIPSIZE_END);
}
