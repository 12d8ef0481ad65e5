#include "app/studies/compare-grid.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/results/row-field.h"
#include "app/results/wording.h"
#include "app/studies/curves.h"
#include "app/studies/parts.h"
#include "app/widgets.h"
#include "base/text.h"

#define WIDEST_CELL_CHARS 18

typedef struct {
  GtkGrid *grid;
  const GPtrArray *results;
  int line;
} Sheet;

/* NULL if the result has no such value. */
typedef char *(*Describe)(const KdResult *result, gconstpointer what);

static void add_line(Sheet *sheet, const char *title, Describe describe, gconstpointer what,
                     gboolean marks_differences) {
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  gboolean has_any = FALSE;
  for (guint i = 0; i < sheet->results->len; i++) {
    g_ptr_array_add(texts, describe(sheet->results->pdata[i], what));
    has_any |= texts->pdata[i] != NULL;
  }
  if (!has_any)
    return;
  gtk_grid_attach(sheet->grid, kd_label_new_cell(title, 0, "dim-label"), 0, ++sheet->line, 1, 1);
  for (guint i = 0; i < texts->len; i++) {
    GtkWidget *cell = kd_label_new_cell(texts->pdata[i] ?: "–", 1, "numeric");
    if (g_utf8_strlen(gtk_label_get_text(GTK_LABEL(cell)), -1) > WIDEST_CELL_CHARS)
      g_object_set(cell, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "width-chars",
                   WIDEST_CELL_CHARS, "max-width-chars", WIDEST_CELL_CHARS, NULL);
    if (marks_differences && g_strcmp0(texts->pdata[i], texts->pdata[0]) != 0) {
      gtk_widget_add_css_class(cell, "differs");
      gtk_widget_set_tooltip_text(cell, _("Differs from the first configuration"));
    }
    gtk_grid_attach(sheet->grid, cell, (int)i + 1, sheet->line, 1, 1);
  }
}

static void add_rule(Sheet *sheet) {
  gtk_grid_attach(sheet->grid, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), 0, ++sheet->line,
                  (int)sheet->results->len + 1, 1);
}

static char *describe_time(const KdResult *result, gconstpointer nothing) {
  return result->status == KD_STATUS_CORRECT ? kd_word_time(result->time_ms) : NULL;
}

static char *describe_compile(const KdResult *result, gconstpointer nothing) {
  return isnan(result->compile_ms) ? NULL : kd_text_from_ms(result->compile_ms);
}

typedef struct {
  const KdParameter *parameter;
  guint position;
} Setting;

static char *describe_setting(const KdResult *result, gconstpointer what) {
  const Setting *setting = what;
  KdChoice choice = result->choices[setting->position];
  return choice == KD_NO_CHOICE ? NULL
                                : kd_value_to_text(kd_parameter_value(setting->parameter, choice));
}

static gboolean is_flag(const char *name) {
  return g_str_equal(name, KD_FIGURE_SHORT_WINDOW) || g_str_equal(name, KD_FIGURE_CACHED_BUILD) ||
         g_str_equal(name, KD_FIGURE_IDENTICAL_BINARY);
}

static char *describe_figure(const KdResult *result, gconstpointer name) {
  double value = kd_figures_get(result->figures, name);
  if (isnan(value))
    return NULL;
  return is_flag(name) ? g_strdup(_("Yes")) : kd_unit_format(kd_figure_get_unit(name), value);
}

static void add_figures(Sheet *sheet) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < sheet->results->len; i++) {
    const GPtrArray *figures = ((const KdResult *)sheet->results->pdata[i])->figures;
    for (guint j = 0; j < figures->len; j++) {
      char *name = ((const KdFigure *)figures->pdata[j])->name;
      if (g_hash_table_add(seen, name))
        add_line(sheet, kd_figure_get_title(name), describe_figure, name, FALSE);
    }
  }
}

static void on_pin_toggled(KdResultsModel *model, GtkToggleButton *pin) {
  kd_results_model_set_pinned(model, GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(pin), "row")),
                              gtk_toggle_button_get_active(pin));
}

static GtkWidget *new_heading(KdResultsModel *model, guint row, guint position) {
  g_autofree char *number = g_strdup_printf(_("#%u"), row + 1);
  g_autofree char *pin_name = g_strdup_printf(_("Pin %s"), number);
  g_autofree char *hue = g_strdup_printf("hue-%u", position);
  GtkWidget *pin = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", "view-pin-symbolic", "active",
                                kd_results_model_is_pinned(model, row), "has-frame", FALSE,
                                "tooltip-text", _("Keep in the Comparison"), NULL);
  kd_widget_set_accessible_name(pin, pin_name);
  g_object_set_data(G_OBJECT(pin), "row", GUINT_TO_POINTER(row));
  g_signal_connect_object(pin, "toggled", G_CALLBACK(on_pin_toggled), model, G_CONNECT_SWAPPED);
  GtkWidget *title = kd_label_new_cell(number, 1, "heading");
  gtk_widget_set_hexpand(title, TRUE);
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "hexpand", FALSE, NULL);
  gtk_widget_add_css_class(box, hue);
  gtk_box_append(GTK_BOX(box), pin);
  gtk_box_append(GTK_BOX(box), title);
  return box;
}

GtkWidget *kd_compare_grid_new(KdResultsModel *model, const GArray *rows,
                               const GPtrArray *results) {
  Sheet sheet = {g_object_new(GTK_TYPE_GRID, "column-spacing", 8, "row-spacing", 2, "valign",
                              GTK_ALIGN_START, NULL),
                 results, 1};
  gtk_widget_add_css_class(GTK_WIDGET(sheet.grid), "compare-grid");
  for (guint i = 0; i < rows->len; i++) {
    guint row = g_array_index(rows, guint, i);
    gtk_grid_attach(sheet.grid, new_heading(model, row, i), (int)i + 1, 0, 1, 1);
    gtk_grid_attach(sheet.grid, kd_label_new_cell(kd_word_standing(model, row), 1, NULL),
                    (int)i + 1, 1, 1, 1);
  }
  add_line(&sheet, _("Time"), describe_time, NULL, FALSE);
  add_rule(&sheet);
  const GPtrArray *parameters = kd_results_model_get_run(model)->parameters;
  for (guint i = 0; i < parameters->len; i++) {
    Setting setting = {kd_parameters_get(parameters, i), i};
    add_line(&sheet, setting.parameter->name, describe_setting, &setting, TRUE);
  }
  add_rule(&sheet);
  add_figures(&sheet);
  add_line(&sheet, _("Compile Time"), describe_compile, NULL, FALSE);
  return GTK_WIDGET(sheet.grid);
}
