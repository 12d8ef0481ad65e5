#include "app/results/results-model.h"

#include "app/results/stored.h"

struct _KdResultsModel {
  GObject parent_instance;
  KdTuning *coming; /* followed, but not started yet */
  KdTuning *tuning; /* shown; otherwise `stored` is, if anything */
  KdOutcome *stored;
  char *path;
  GCancellable *loading;
  GError *error;
  KdWinner winner;
  guint n_seen, n_correct; /* as of the last `changed` */
  guint selected;
  GArray *pinned;
  GByteArray *passing; /* a flag for each row; NULL without a filter */
};

G_DEFINE_FINAL_TYPE(KdResultsModel, kd_results_model, G_TYPE_OBJECT)

enum { RESET, REVISED, CHANGED, SELECTED, PINNED, FILTERED, N_SIGNALS };
static guint signals[N_SIGNALS];

KdResultsModel *kd_results_model_new(void) {
  return g_object_new(KD_TYPE_RESULTS_MODEL, NULL);
}

const KdRun *kd_results_model_get_run(KdResultsModel *self) {
  if (self->tuning)
    return kd_tuning_get_run(self->tuning);
  return self->stored ? self->stored->run : NULL;
}

const KdTable *kd_results_model_get_table(KdResultsModel *self) {
  if (self->tuning)
    return kd_tuning_get_table(self->tuning);
  return self->stored ? self->stored->table : NULL;
}

const char *kd_results_model_get_path(KdResultsModel *self) {
  if (self->tuning)
    return kd_tuning_get_results_path(self->tuning);
  return self->stored ? self->path : NULL;
}

const KdProgress *kd_results_model_get_progress(KdResultsModel *self) {
  gboolean running = self->tuning && kd_tuning_is_running(self->tuning);
  return running ? kd_tuning_get_progress(self->tuning) : NULL;
}

const GError *kd_results_model_get_error(KdResultsModel *self) {
  return self->error;
}

gboolean kd_results_model_is_waiting(KdResultsModel *self) {
  return self->coming || self->loading;
}

guint kd_results_model_get_n_rows(KdResultsModel *self) {
  const KdTable *table = kd_results_model_get_table(self);
  return table ? kd_table_get_n_rows(table) : 0;
}

const KdWinner *kd_results_model_get_winner(KdResultsModel *self) {
  return &self->winner;
}

const KdFinalist *kd_results_model_find_finalist(KdResultsModel *self, guint row) {
  const KdRun *run = kd_results_model_get_run(self);
  for (guint i = 0; run && i < run->finalists->len; i++) {
    const KdFinalist *finalist = run->finalists->pdata[i];
    if (finalist->row == row)
      return finalist;
  }
  return NULL;
}

void kd_results_model_select(KdResultsModel *self, guint row) {
  if (row >= kd_results_model_get_n_rows(self))
    row = KD_NO_ROW;
  if (row == self->selected)
    return;
  self->selected = row;
  g_signal_emit(self, signals[SELECTED], 0);
}

guint kd_results_model_get_selected(KdResultsModel *self) {
  return self->selected;
}

static guint find_pin(KdResultsModel *self, guint row) {
  guint i = 0;
  while (i < self->pinned->len && g_array_index(self->pinned, guint, i) != row)
    i++;
  return i;
}

gboolean kd_results_model_is_pinned(KdResultsModel *self, guint row) {
  return find_pin(self, row) < self->pinned->len;
}

void kd_results_model_set_pinned(KdResultsModel *self, guint row, gboolean pinned) {
  if (row >= kd_results_model_get_n_rows(self) || !!pinned == kd_results_model_is_pinned(self, row))
    return;
  if (pinned)
    g_array_append_val(self->pinned, row);
  else
    g_array_remove_index(self->pinned, find_pin(self, row));
  g_signal_emit(self, signals[PINNED], 0);
}

const GArray *kd_results_model_get_pinned(KdResultsModel *self) {
  return self->pinned;
}

gboolean kd_results_model_passes(KdResultsModel *self, guint row) {
  return !self->passing || (row < self->passing->len && self->passing->data[row]);
}

/* Catches up with the table. Returns whether a row seen before has failed since. */
static gboolean take_stock(KdResultsModel *self) {
  const KdTable *table = kd_results_model_get_table(self);
  if (!table) {
    self->winner = (KdWinner){.row = KD_NO_ROW};
    return FALSE;
  }
  self->winner = kd_winner_find(kd_results_model_get_run(self), table);
  guint expected = self->n_correct;
  for (; self->n_seen < kd_table_get_n_rows(table); self->n_seen++)
    expected += kd_table_get_status(table, self->n_seen) == KD_STATUS_CORRECT;
  self->n_correct = kd_table_count_status(table, KD_STATUS_CORRECT);
  return self->n_correct != expected;
}

static void announce_reset(KdResultsModel *self) {
  self->selected = KD_NO_ROW;
  self->n_seen = self->n_correct = 0;
  g_array_set_size(self->pinned, 0);
  take_stock(self);
  g_signal_emit(self, signals[RESET], 0);
  g_signal_emit(self, signals[CHANGED], 0);
  g_signal_emit(self, signals[SELECTED], 0);
  g_signal_emit(self, signals[PINNED], 0);
}

static void drop_tuning(KdResultsModel *self, KdTuning **tuning) {
  if (*tuning)
    g_signal_handlers_disconnect_by_data(*tuning, self);
  g_clear_object(tuning);
}

static void forget_run(KdResultsModel *self) {
  g_cancellable_cancel(self->loading);
  g_clear_object(&self->loading);
  drop_tuning(self, &self->tuning);
  g_clear_pointer(&self->stored, kd_stored_run_free);
  g_clear_pointer(&self->path, g_free);
  g_clear_error(&self->error);
}

static void on_started(KdResultsModel *self) {
  forget_run(self);
  self->tuning = g_steal_pointer(&self->coming);
  announce_reset(self);
}

/* Handles both `changed` and `finished`. */
static void on_news(KdResultsModel *self, KdTuning *tuning) {
  gboolean ended = !kd_tuning_is_running(tuning);
  if (tuning == self->coming && ended)
    drop_tuning(self, &self->coming);
  else if (tuning == self->tuning && (take_stock(self) || ended))
    g_signal_emit(self, signals[REVISED], 0);
  g_signal_emit(self, signals[CHANGED], 0);
}

void kd_results_model_follow(KdResultsModel *self, KdTuning *tuning) {
  if (tuning == self->coming || tuning == self->tuning)
    return;
  drop_tuning(self, &self->coming);
  self->coming = g_object_ref(tuning);
  g_signal_connect_swapped(tuning, "started", G_CALLBACK(on_started), self);
  g_signal_connect_swapped(tuning, "changed", G_CALLBACK(on_news), self);
  g_signal_connect_swapped(tuning, "finished", G_CALLBACK(on_news), self);
  if (kd_tuning_get_run(tuning))
    on_started(self);
  else
    on_news(self, tuning);
}

static void on_loaded(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  KdOutcome *stored = kd_stored_run_load_finish(result, &error);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  KdResultsModel *self = data;
  g_clear_object(&self->loading);
  self->stored = stored;
  self->error = g_steal_pointer(&error);
  announce_reset(self);
}

void kd_results_model_load(KdResultsModel *self, const char *path) {
  kd_results_model_load_run(self, path, 0);
}

void kd_results_model_load_run(KdResultsModel *self, const char *path, gint64 run_id) {
  char *copy = g_strdup(path); /* it may be the path of the run that is dropped here */
  drop_tuning(self, &self->coming);
  forget_run(self);
  self->path = copy;
  if (copy) {
    self->loading = g_cancellable_new();
    kd_stored_run_load_async(copy, run_id, self->loading, on_loaded, self);
  }
  announce_reset(self);
}

static void dispose(GObject *object) {
  KdResultsModel *self = KD_RESULTS_MODEL(object);
  drop_tuning(self, &self->coming);
  forget_run(self);
  G_OBJECT_CLASS(kd_results_model_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  g_array_unref(KD_RESULTS_MODEL(object)->pinned);
  G_OBJECT_CLASS(kd_results_model_parent_class)->finalize(object);
}

static void kd_results_model_class_init(KdResultsModelClass *class) {
  static const char *const names[N_SIGNALS] = {"reset",    "revised", "changed",
                                               "selected", "pinned",  "filtered"};
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], KD_TYPE_RESULTS_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 0);
}

static void kd_results_model_init(KdResultsModel *self) {
  self->selected = self->winner.row = KD_NO_ROW;
  self->pinned = g_array_new(FALSE, FALSE, sizeof(guint));
}
