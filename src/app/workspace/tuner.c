#include "app/workspace/tuner.h"

#include <glib/gi18n.h>

#include "app/results/wording.h"
#include "base/error.h"
#include "base/tree.h"

/* A replay takes about this long, but no result keeps the user waiting. */
#define REPLAY_S 30.0
#define SLOWEST_PACE_S 0.2
/* Looking costs two calls of stat(), which unlike a monitor work on a cluster's disks too. */
#define FOLLOW_INTERVAL_S 1

struct _KdTuner {
  GObject parent_instance;
  GtkWindow *window;
  KdResultsModel *model;
  KdTuning *tuning; /* while it runs */
  KdTuneState state;
  gboolean has_lost_runners;
  guint inhibitor;     /* of suspend, or 0 */
  char *replay_folder; /* holds the results of replays of the open file */
  guint follow_timer;
};

G_DEFINE_FINAL_TYPE(KdTuner, kd_tuner, G_TYPE_OBJECT)

static guint started_signal;

static void set_state(KdTuner *self, KdTuneState state) {
  GtkApplication *application = gtk_window_get_application(self->window);
  gboolean is_working = state == KD_TUNE_RUNNING || state == KD_TUNE_STOPPING;
  self->state = state;
  if (is_working && !self->inhibitor) {
    self->inhibitor = gtk_application_inhibit(
        application, self->window, GTK_APPLICATION_INHIBIT_SUSPEND, _("Tuning a kernel"));
  } else if (!is_working && self->inhibitor) {
    gtk_application_uninhibit(application, self->inhibitor);
    self->inhibitor = 0;
  }
  g_object_notify(G_OBJECT(self), "state");
}

static gboolean is_watched(void) {
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (GList *item = windows; item; item = item->next)
    if (gtk_window_is_active(item->data))
      return TRUE;
  return FALSE;
}

static char *describe_end(KdResultsModel *model) {
  const KdWinner *winner = kd_results_model_get_winner(model);
  if (winner->row == KD_NO_ROW)
    return kd_winner_explain_absence(kd_results_model_get_run(model),
                                     kd_results_model_get_table(model));
  g_autofree char *time = kd_word_time(winner->time_ms);
  g_autofree char *configuration = kd_word_configuration(model, winner->row);
  /* Translators: a time, then a configuration. */
  g_autofree char *best = g_strdup_printf(_("%s with %s"), time, configuration);
  g_autofree char *verdict = kd_word_verdict(model);
  return g_strjoin("\n", best, *verdict ? verdict : NULL, NULL);
}

static void notify_end(KdResultsModel *model, const GError *error) {
  if (is_watched() || (!error && !kd_results_model_get_run(model)))
    return;
  g_autoptr(GNotification) notification =
      g_notification_new(error ? _("Tuning Ended Early") : _("Tuning Finished"));
  g_autofree char *body = error ? g_utf8_make_valid(error->message, -1) : describe_end(model);
  g_notification_set_body(notification, body);
  g_application_send_notification(g_application_get_default(), "tuning", notification);
}

static void on_finished(KdTuner *self) {
  g_autoptr(KdTuning) tuning = g_steal_pointer(&self->tuning);
  const GError *error = kd_tuning_get_error(tuning);
  if (self->state != KD_TUNE_STOPPING)
    notify_end(self->model, error);
  self->has_lost_runners =
      kd_tuning_get_run(tuning) && g_error_matches(error, KD_ERROR, KD_ERROR_RUNNER);
  set_state(self, KD_TUNE_IDLE);
}

void kd_tuner_start(KdTuner *self, const KdProject *project, const KdTuneOptions *options) {
  self->has_lost_runners = FALSE;
  self->tuning = kd_tuning_start(project, options);
  set_state(self, KD_TUNE_RUNNING);
  kd_results_model_follow(self->model, self->tuning);
  g_signal_emit(self, started_signal, 0, self->tuning);
  g_signal_connect_swapped(self->tuning, "finished", G_CALLBACK(on_finished), self);
}

gboolean kd_tuner_replay(KdTuner *self, const char *path, GError **error) {
  if (!self->replay_folder)
    self->replay_folder = g_dir_make_tmp("kernel-dyno-replay-XXXXXX", error);
  if (!self->replay_folder)
    return FALSE;
  guint n_rows = kd_results_model_get_n_rows(self->model);
  g_auto(KdTuneOptions) options = {
      /* The default would leave a large recording early, and a replay has no budget to raise. */
      .strategy = g_strdup("exhaustive"),
      .replay_path = g_strdup(path),
      .replay_pace_s = MIN(SLOWEST_PACE_S, REPLAY_S / MAX(n_rows, 1)),
      /* Details, comparisons and exports read from a file. */
      .results_path = g_build_filename(self->replay_folder, "replay.kdyno", NULL),
      .fresh = TRUE,
  };
  kd_tuner_start(self, NULL, &options);
  return TRUE;
}

void kd_tuner_stop(KdTuner *self) {
  if (!self->tuning)
    return;
  set_state(self, KD_TUNE_STOPPING);
  kd_tuning_stop(self->tuning);
}

static gboolean is_paused(gpointer self) {
  return KD_TUNER(self)->state == KD_TUNE_PAUSED;
}

static void toggle_pause(KdTuner *self) {
  kd_tuning_pause(self->tuning, !is_paused(self));
  set_state(self, is_paused(self) ? KD_TUNE_RUNNING : KD_TUNE_PAUSED);
}

static gboolean can_stop(gpointer self) {
  return KD_TUNER(self)->state == KD_TUNE_RUNNING || is_paused(self);
}

const KdAction kd_tuner_actions[] = {
    {"pause", G_CALLBACK(toggle_pause), can_stop, .get_state = is_paused},
    {"stop", G_CALLBACK(kd_tuner_stop), can_stop},
    {0},
};

void kd_tuner_reset(KdTuner *self) {
  self->has_lost_runners = FALSE;
  g_autofree char *folder = g_steal_pointer(&self->replay_folder);
  if (folder)
    kd_tree_remove(folder);
}

KdTuneState kd_tuner_get_state(KdTuner *self) {
  return self->state;
}

gboolean kd_tuner_has_lost_runners(KdTuner *self) {
  return self->has_lost_runners;
}

static gboolean follow_file(gpointer model) {
  kd_results_model_refresh(model);
  return G_SOURCE_CONTINUE;
}

KdTuner *kd_tuner_new(GtkWindow *window, KdResultsModel *model) {
  KdTuner *self = g_object_new(KD_TYPE_TUNER, NULL);
  self->window = window;
  self->model = model;
  self->follow_timer = g_timeout_add_seconds(FOLLOW_INTERVAL_S, follow_file, model);
  return self;
}

static void get_state(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  g_value_set_uint(value, KD_TUNER(object)->state);
}

static void dispose(GObject *object) {
  KdTuner *self = KD_TUNER(object);
  if (self->tuning)
    g_signal_handlers_disconnect_by_data(self->tuning, self);
  g_clear_object(&self->tuning);
  g_clear_handle_id(&self->follow_timer, g_source_remove);
  kd_tuner_reset(self);
  G_OBJECT_CLASS(kd_tuner_parent_class)->dispose(object);
}

static void kd_tuner_class_init(KdTunerClass *class) {
  GObjectClass *object_class = G_OBJECT_CLASS(class);
  object_class->get_property = get_state;
  object_class->dispose = dispose;
  g_object_class_install_property(object_class, 1,
                                  g_param_spec_uint("state", NULL, NULL, KD_TUNE_IDLE,
                                                    KD_TUNE_STOPPING, KD_TUNE_IDLE,
                                                    G_PARAM_READABLE));
  started_signal = g_signal_new("started", KD_TYPE_TUNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_OBJECT);
}

static void kd_tuner_init(KdTuner *self) {}
