#include <glib/gi18n.h>

#include "app/results/row-menu.h"
#include "app/results/view.h"
#include "app/results/wording.h"
#include "app/widgets/utils.h"
#include "base/text.h"
#include "results/store/store.h"

/* A text view lays out a whole paragraph at once, so a longer one would stall the window. */
#define MOST_LINE_CHARS 2000

/* All that the store knows of the selected row. It is hidden while none is selected. */
G_DECLARE_FINAL_TYPE(KdRowDetails, kd_row_details, KD, ROW_DETAILS, KdView)

struct _KdRowDetails {
  KdView parent_instance;
  GtkLabel *title;
  GtkMenuButton *actions;
  GtkTextBuffer *buffer;
};

G_DEFINE_FINAL_TYPE(KdRowDetails, kd_row_details, KD_TYPE_VIEW)

static void append(KdRowDetails *self, const char *text, const char *tag) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) lines = g_string_new(gtk_text_buffer_get_char_count(self->buffer) ? "\n" : "");
  guint column = 0;
  for (const char *c = g_strchomp(valid); *c; c = g_utf8_next_char(c)) {
    column = *c == '\n' ? 0 : column + 1;
    if (column > MOST_LINE_CHARS) {
      g_string_append_c(lines, '\n');
      column = 1;
    }
    g_string_append_unichar(lines, g_utf8_get_char(c));
  }
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(self->buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name(self->buffer, &end, lines->str, -1, tag, NULL);
}

static void append_section(KdRowDetails *self, const char *heading, const char *text,
                           const char *tag) {
  if (!text || !*text)
    return;
  append(self, heading, "heading");
  append(self, text, tag);
}

static gboolean *mark_positions(const GArray *positions, guint count) {
  gboolean *marks = g_new0(gboolean, count);
  for (guint i = 0; positions && i < positions->len; i++) {
    double position = g_array_index(positions, double, i);
    if (position >= 0 && position < count)
      marks[(guint)position] = TRUE;
  }
  return marks;
}

static void append_samples(KdRowDetails *self, const char *heading, const GArray *samples_ms,
                           const GArray *throttled) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree gboolean *is_throttled = mark_positions(throttled, samples_ms->len);
  for (guint i = 0; i < samples_ms->len; i++) {
    g_autofree char *sample = kd_text_from_ms(g_array_index(samples_ms, double, i));
    g_string_append_printf(text, i ? ", %s" : "%s", sample);
    if (is_throttled[i])
      g_string_append_printf(text, " (%s)", _("throttled"));
  }
  append_section(self, heading, text->str, NULL);
}

static void append_result(KdRowDetails *self, const KdResult *result) {
  KdResultsModel *model = kd_view_get_model(self);
  const KdFinalist *finalist =
      kd_results_model_find_finalist(model, kd_results_model_get_selected(model));
  if (finalist) {
    g_autofree char *time = kd_word_time(finalist->time_ms);
    g_autofree char *heading = g_strdup_printf(_("Samples in the Final Ranking: %s"), time);
    append_samples(self, heading, finalist->samples_ms, NULL);
  }
  append_samples(self, result->reused ? _("Samples From an Earlier Run") : _("Samples"),
                 result->samples_ms, result->throttled);
  append_section(self, _("Compiler Log"), result->compile_log, "code");
  append_section(self, _("Kernel Output"), result->output, "code");
}

static gpointer load(KdStore *store, const KdRun *run, gconstpointer row, GError **error) {
  return kd_store_load_result(store, run, GPOINTER_TO_UINT(row), error);
}

static void on_loaded(GObject *source, GAsyncResult *result, gpointer self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KdResult) loaded = kd_results_model_query_finish(result, &error);
  if (loaded)
    append_result(self, loaded);
  else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    append_section(self, _("The Logs and Samples Could Not Be Read"), error->message, NULL);
}

static void update_title(KdView *view, KdResultsModel *model) {
  guint row = kd_results_model_get_selected(model);
  g_autofree char *title = row == KD_NO_ROW ? NULL : kd_word_row(model, row);
  kd_label_show_text(KD_ROW_DETAILS(view)->title, title);
}

static void show_row(KdView *view, KdResultsModel *model) {
  KdRowDetails *self = KD_ROW_DETAILS(view);
  guint row = kd_results_model_get_selected(model);
  kd_view_cancel(self);
  update_title(view, model);
  gtk_text_buffer_set_text(self->buffer, "", 0);
  gtk_widget_set_visible(GTK_WIDGET(self), row != KD_NO_ROW);
  if (row == KD_NO_ROW)
    return;
  g_autofree char *remarks = kd_word_remarks(model, row);
  if (*remarks)
    append(self, remarks, NULL);
  g_autofree char *configuration = kd_word_configuration(model, row);
  append(self, configuration, "code");
  g_autofree char *steps = kd_word_steps(model, row);
  if (steps)
    append(self, steps, NULL);
  if (kd_results_model_get_path(model))
    kd_results_model_query_async(model, load, GUINT_TO_POINTER(row), NULL,
                                 (GDestroyNotify)kd_result_free, kd_view_renew_cancellable(self),
                                 on_loaded, self);
}

static void close_details(KdRowDetails *self) {
  kd_results_model_select(kd_view_get_model(self), KD_NO_ROW);
}

static void kd_row_details_class_init(KdRowDetailsClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  KdViewClass *view_class = KD_VIEW_CLASS(class);
  view_class->selected = view_class->revised = show_row;
  view_class->changed = update_title;
  gtk_widget_class_set_template_from_resource(widget_class, KD_UI("results/row-details.ui"));
  gtk_widget_class_bind_template_child(widget_class, KdRowDetails, title);
  gtk_widget_class_bind_template_child(widget_class, KdRowDetails, actions);
  gtk_widget_class_bind_template_child(widget_class, KdRowDetails, buffer);
  gtk_widget_class_bind_template_callback(widget_class, close_details);
}

static void kd_row_details_init(KdRowDetails *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GMenuModel) menu = kd_row_menu_new();
  gtk_menu_button_set_menu_model(self->actions, menu);
}
