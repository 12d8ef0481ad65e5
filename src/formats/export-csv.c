#include <math.h>

#include "formats/exporter.h"

#define LINE_END "\r\n"

static gboolean looks_like_formula(const char *cell) {
  char first = cell[strspn(cell, " \t\r\n")];
  return (first && strchr("=+-@", first)) || *cell == '\t' || *cell == '\r';
}

/* Some spreadsheets split at semicolons and tabs too, so those are quoted as commas are. */
static void append_text(GString *text, const char *cell) {
  gboolean is_quoted = strpbrk(cell, ",;\t\"\r\n") != NULL;
  if (is_quoted)
    g_string_append_c(text, '"');
  if (looks_like_formula(cell))
    g_string_append_c(text, '\'');
  for (const char *c = cell; *c; c++) {
    if (*c == '"')
      g_string_append_c(text, '"');
    g_string_append_c(text, *c);
  }
  if (is_quoted)
    g_string_append_c(text, '"');
}

static void append_value(GString *text, const KdValue *value) {
  g_autofree char *cell = kd_value_to_text(value);
  if (isfinite(kd_value_to_double(value)))
    g_string_append(text, cell);
  else
    append_text(text, cell);
  g_string_append_c(text, ',');
}

/* Readers look columns up by name, so a name that is taken gets its kind in front. */
static void append_heading(GString *text, const char *name, gboolean is_taken, const char *kind) {
  static const char *const own[] = {"status", "checked", "reused", "message", NULL};
  g_autofree char *heading =
      g_strconcat(is_taken || g_strv_contains(own, name) ? kind : "", name, NULL);
  append_text(text, heading);
  g_string_append_c(text, ',');
}

static void append_headings(GString *text, const KdTable *table) {
  const GPtrArray *parameters = kd_table_get_parameters(table);
  for (guint i = 0; i < parameters->len; i++) {
    const char *name = kd_parameters_get(parameters, i)->name;
    append_heading(text, name, kd_table_find_column(table, name) >= 0, "parameter:");
  }
  g_string_append(text, "status,");
  for (guint column = 0; column < kd_table_get_n_columns(table); column++)
    append_heading(text, kd_table_get_column_name(table, column), FALSE, "figure:");
  g_string_append(text, "checked,reused,message" LINE_END);
}

static void append_row(KdExporter *exporter, guint row) {
  GString *text = exporter->text;
  const KdTable *table = exporter->table;
  const GPtrArray *parameters = kd_table_get_parameters(table);
  const KdChoice *choices = kd_table_get_choices(table, row);
  for (guint i = 0; i < parameters->len; i++)
    append_value(text, kd_parameter_value(kd_parameters_get(parameters, i), choices[i]));
  g_string_append_printf(text, "%s,", kd_status_names[kd_table_get_status(table, row)]);
  for (guint column = 0; column < kd_table_get_n_columns(table); column++) {
    double number = kd_table_get_column(table, column)[row];
    if (isnan(number))
      g_string_append_c(text, ',');
    else
      append_value(text, &KD_FLOAT(number));
  }
  append_value(text, &KD_BOOL(exporter->run->checked));
  append_value(text, &KD_BOOL(kd_table_is_reused(table, row)));
  const char *message = kd_table_get_message(table, row);
  append_text(text, message ? message : "");
  g_string_append(text, LINE_END);
}

gboolean kd_export_csv(KdExporter *exporter, GError **error) {
  append_headings(exporter->text, exporter->table);
  for (guint row = 0; row < kd_table_get_n_rows(exporter->table); row++) {
    append_row(exporter, row);
    if (!kd_exporter_drain(exporter, error))
      return FALSE;
  }
  return TRUE;
}
