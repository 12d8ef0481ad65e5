#include "app/results/live-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/charts/chart-view.h"
#include "app/results/wording.h"

#define N_STATUSES (KD_STATUS_CONSTRAINTS + 1)
/* The x axis of a live run doubles from this width, so that points seldom move. */
#define FEWEST_SLOTS 25
#define X_PADDING 0.02
#define Y_PADDING 0.08
/* Times further apart than this factor are shown on a logarithmic axis. */
#define WIDEST_LINEAR_RATIO 4

struct _KdLiveChart {
  KdView parent_instance;
  KdChartView *view;
  guint n_seen;
  GArray *failures[N_STATUSES];   /* of rows */
  GArray *best_rows, *best_times; /* each record, then the last row to end the line */
  guint winner;
  double default_ms;
};

G_DEFINE_FINAL_TYPE(KdLiveChart, kd_live_chart, KD_TYPE_VIEW)

static void start_over(KdView *view, KdResultsModel *model) {
  KdLiveChart *self = KD_LIVE_CHART(view);
  kd_chart_view_set_chart(self->view, NULL);
  self->n_seen = 0;
  for (guint i = 0; i < N_STATUSES; i++)
    g_array_set_size(self->failures[i], 0);
  g_array_set_size(self->best_rows, 0);
  g_array_set_size(self->best_times, 0);
}

static void add_step(KdLiveChart *self, guint row, double time) {
  g_array_append_val(self->best_rows, row);
  g_array_append_val(self->best_times, time);
}

static void read_new_rows(KdLiveChart *self, const KdTable *table) {
  const double *times = kd_table_get_column(table, KD_COLUMN_TIME);
  double best = INFINITY;
  if (self->best_rows->len > 0) {
    guint end = self->best_rows->len - 1;
    best = g_array_index(self->best_times, double, end);
    g_array_set_size(self->best_rows, end);
    g_array_set_size(self->best_times, end);
  }
  for (; self->n_seen < kd_table_get_n_rows(table); self->n_seen++) {
    guint row = self->n_seen;
    KdStatus status = kd_table_get_status(table, row);
    if (status != KD_STATUS_CORRECT) {
      g_array_append_val(self->failures[status], row);
    } else if (times[row] < best) {
      best = times[row];
      add_step(self, row, best);
    }
  }
  if (isfinite(best))
    add_step(self, self->n_seen - 1, best);
}

static KdAxis make_x_axis(guint n_rows, const KdProgress *progress) {
  guint64 slots = MAX(n_rows, 1);
  if (progress) {
    guint64 room = FEWEST_SLOTS;
    while (room < n_rows)
      room *= 2;
    slots = MAX(slots, MIN(room, progress->planned));
  }
  double margin = MAX(0.5, slots * X_PADDING);
  return (KdAxis){_("Configuration, in the order evaluated"),
                  KD_UNIT_COUNT,
                  {.low = 1 - margin, .high = slots + margin}};
}

static KdAxis make_y_axis(const KdLiveChart *self, const double *times) {
  KdScale scale = kd_scale_empty(FALSE);
  kd_scale_include(&scale, times, self->n_seen);
  kd_scale_include(&scale, &self->default_ms, 1);
  scale.logarithmic = scale.low > 0 && scale.high > scale.low * WIDEST_LINEAR_RATIO;
  /* A linear axis starts at zero, so that noise does not look like a difference. */
  gboolean from_zero = !scale.logarithmic;
  if (from_zero)
    scale.low = 0;
  kd_scale_pad(&scale, Y_PADDING);
  if (from_zero)
    scale.low = 0;
  return (KdAxis){scale.logarithmic ? _("Time, log scale") : _("Time"), KD_UNIT_MILLISECONDS,
                  scale};
}

static double find_default_ms(const KdRun *run, const double *times) {
  for (guint i = 0; i < run->finalists->len; i++) {
    const KdFinalist *finalist = run->finalists->pdata[i];
    if (finalist->is_baseline)
      return times[finalist->row];
  }
  return NAN;
}

static void add_failures(const KdLiveChart *self, KdChart *chart) {
  static const KdLayer looks[N_STATUSES] = {
      [KD_STATUS_COMPILE] = {.hue = KD_HUE_PURPLE, .shape = KD_SHAPE_SQUARE},
      [KD_STATUS_RUNTIME] = {.hue = KD_HUE_VERMILION, .shape = KD_SHAPE_TRIANGLE},
      [KD_STATUS_TIMEOUT] = {.hue = KD_HUE_ORANGE, .shape = KD_SHAPE_DIAMOND},
      [KD_STATUS_CORRECTNESS] = {.hue = KD_HUE_VERMILION, .shape = KD_SHAPE_CROSS},
      [KD_STATUS_CONSTRAINTS] = {.hue = KD_HUE_GREY, .shape = KD_SHAPE_DASH},
  };
  for (KdStatus status = KD_STATUS_COMPILE; status < N_STATUSES; status++) {
    KdLayer layer = looks[status];
    layer.kind = KD_LAYER_LANE;
    layer.label = kd_status_get_label(status);
    layer.count = self->failures[status]->len;
    layer.rows = (const guint *)self->failures[status]->data;
    kd_chart_add_layer(chart, &layer);
  }
}

static void update(KdView *view, KdResultsModel *model) {
  KdLiveChart *self = KD_LIVE_CHART(view);
  const KdTable *table = kd_results_model_get_table(model);
  /* Drawing takes a core from a kernel that is being timed, so mere progress does not redraw. */
  if (!table || (self->n_seen > 0 && self->n_seen == kd_table_get_n_rows(table)))
    return;
  const KdRun *run = kd_results_model_get_run(model);
  const double *times = kd_table_get_column(table, KD_COLUMN_TIME);
  read_new_rows(self, table);
  self->winner = kd_results_model_get_winner(model)->row;
  self->default_ms = find_default_ms(run, times);

  KdAxis x = make_x_axis(self->n_seen, kd_results_model_get_progress(model));
  KdAxis y = make_y_axis(self, times);
  KdChart *chart = kd_chart_new(&x, &y);
  kd_chart_add_layer(
      chart, &(KdLayer){KD_LAYER_POINTS, NULL, KD_HUE_BLUE, .count = self->n_seen, .y = times});
  kd_chart_add_layer(chart, &(KdLayer){KD_LAYER_STEPS, _("Best so far"), KD_HUE_GREEN,
                                       .count = self->best_rows->len,
                                       .rows = (const guint *)self->best_rows->data,
                                       .y = (const double *)self->best_times->data});
  kd_chart_add_layer(chart, &(KdLayer){KD_LAYER_LEVEL, _("Default"), KD_HUE_GREY,
                                       .count = !isnan(self->default_ms), .y = &self->default_ms});
  if (self->winner != KD_NO_ROW)
    kd_chart_add_layer(chart, &(KdLayer){KD_LAYER_POINTS,
                                         run->state == KD_RUN_FINISHED ? _("Winner") : _("Leader"),
                                         KD_HUE_ORANGE, KD_SHAPE_STAR, .count = 1,
                                         .rows = &self->winner, .y = &times[self->winner]});
  add_failures(self, chart);
  kd_chart_view_set_chart(self->view, chart);
}

static void show_selection(KdView *view, KdResultsModel *model) {
  kd_chart_view_set_selected(KD_LIVE_CHART(view)->view, kd_results_model_get_selected(model));
}

static void on_picked(KdLiveChart *self, guint row) {
  kd_results_model_select(kd_view_get_model(self), row);
}

static char *describe(KdLiveChart *self, guint row) {
  KdResultsModel *model = kd_view_get_model(self);
  g_autofree char *title = kd_word_row(model, row);
  g_autofree char *configuration = kd_word_configuration(model, row);
  g_autofree char *text =
      g_strjoin("\n", title, configuration,
                kd_table_get_message(kd_results_model_get_table(model), row), NULL);
  return g_utf8_make_valid(text, -1);
}

static void finalize(GObject *object) {
  KdLiveChart *self = KD_LIVE_CHART(object);
  for (guint i = 0; i < N_STATUSES; i++)
    g_array_unref(self->failures[i]);
  g_array_unref(self->best_rows);
  g_array_unref(self->best_times);
  G_OBJECT_CLASS(kd_live_chart_parent_class)->finalize(object);
}

static void kd_live_chart_class_init(KdLiveChartClass *class) {
  KdViewClass *view_class = KD_VIEW_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  view_class->reset = view_class->revised = start_over;
  view_class->changed = update;
  view_class->selected = show_selection;
}

static void kd_live_chart_init(KdLiveChart *self) {
  for (guint i = 0; i < N_STATUSES; i++)
    self->failures[i] = g_array_new(FALSE, FALSE, sizeof(guint));
  self->best_rows = g_array_new(FALSE, FALSE, sizeof(guint));
  self->best_times = g_array_new(FALSE, FALSE, sizeof(double));
  self->view = g_object_new(KD_TYPE_CHART_VIEW, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Chart of time per configuration"), -1);
  g_signal_connect_swapped(self->view, "picked", G_CALLBACK(on_picked), self);
  g_signal_connect_swapped(self->view, "describe", G_CALLBACK(describe), self);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->view));
}
