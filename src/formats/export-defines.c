/* The winner as macros: a header, or flags for a compiler. */

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/locale.h"
#include "base/text.h"
#include "formats/exporter.h"

static gboolean is_identifier(const char *name) {
  return g_regex_match_simple("\\A[\\p{L}_][\\p{L}\\p{N}_]*\\z", name, 0, 0);
}

/* A line break, a line continuation or an open comment would reach beyond its own macro. */
static gboolean stays_on_its_line(const char *value) {
  const char *comment = g_strrstr(value, "/*");
  return !g_regex_match_simple("[\\r\\n]|(\\\\|\\?\\?/)\\s*\\z", value, 0, 0) &&
         (!comment || strstr(comment + 2, "*/"));
}

typedef void (*AppendMacro)(GString *text, guint position, const char *name, const char *value);

static gboolean append_macros(KdExporter *exporter, AppendMacro append, GError **error) {
  const GPtrArray *parameters = exporter->run->parameters;
  const KdChoice *choices = kd_table_get_choices(exporter->table, exporter->winner.row);
  for (guint i = 0; i < parameters->len; i++) {
    const KdParameter *parameter = kd_parameters_get(parameters, i);
    g_autofree char *value = kd_value_to_define(kd_parameter_value(parameter, choices[i]));
    if (!is_identifier(parameter->name))
      return kd_fail(error, KD_ERROR_INPUT,
                     _("The parameter “%s” cannot be a macro, since its name is no C identifier."),
                     parameter->name);
    if (!stays_on_its_line(value))
      return kd_fail(error, KD_ERROR_INPUT,
                     _("The parameter “%s” cannot be a macro, since its value has a line break, an "
                       "open comment or a final backslash."),
                     parameter->name);
    append(exporter->text, i, parameter->name, value);
  }
  return TRUE;
}

/* Blanks what cannot be printed, and parts the pairs that end or nest a comment or begin a
 * trigraph. */
G_GNUC_PRINTF(2, 3) static void append_comment_line(GString *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = g_utf8_make_valid(raw, -1);

  g_string_append(text, " * ");
  for (const char *c = line; *c; c = g_utf8_next_char(c)) {
    gunichar character = g_utf8_get_char(c);
    g_string_append_unichar(text, g_unichar_isprint(character) ? character : ' ');
    if (g_str_has_prefix(c, "*/") || g_str_has_prefix(c, "/*") || g_str_has_prefix(c, "??"))
      g_string_append_c(text, ' ');
  }
  g_string_append_c(text, '\n');
}

static void append_define(GString *text, guint position, const char *name, const char *value) {
  g_string_append_printf(text, "#define %s%s%s\n", name, *value ? " " : "", value);
}

static void append_objective(GString *text, const KdGoal *goal, const KdWinner *winner) {
  if (kd_goal_is_fastest(goal))
    return;
  append_comment_line(text, goal->maximise ? "Greatest %s: %.4g" : "Least %s: %.4g",
                      kd_goal_get_column(goal), winner->value);
  if (goal->bound)
    append_comment_line(text, "Bound: %s", goal->bound);
  if (winner->is_short)
    append_comment_line(text, "Power was read over a window too short for the sensor.");
}

static void describe_row(const KdExporter *exporter) {
  const KdRun *run = exporter->run;
  GString *text = exporter->text;
  g_autofree char *size = kd_size_to_text(kd_run_get_size(run));
  if (run->n_sizes > 1)
    append_comment_line(text, "Problem size: %s", size);
  g_autofree char *time = kd_text_from_ms(exporter->winner.time_ms.median);
  KdStatus status = kd_table_get_status(exporter->table, exporter->winner.row);
  if (status == KD_STATUS_CORRECT) {
    append_comment_line(text, "Time: %s", time);
  } else {
    g_auto(KdEnglish) english = kd_english_begin();
    append_comment_line(text, "This configuration failed: %s", kd_status_get_label(status));
  }
  if (exporter->is_picked)
    append_comment_line(text, "Picked from the results: row %u.", exporter->winner.row + 1);
  else
    append_objective(text, run->goal, &exporter->winner);
}

static void describe_compromise(const KdExporter *exporter) {
  KdCompromise compromise = kd_compromise_find(exporter->series);
  g_autofree char *sizes = kd_series_list_sizes(exporter->series);
  append_comment_line(exporter->text, "The best compromise for the problem sizes %s", sizes);
  append_comment_line(exporter->text, "Slow-down in %s: %.2f in the geometric mean, %.2f at worst",
                      kd_goal_get_column(exporter->run->goal), compromise.slowdown,
                      compromise.at[compromise.worst]->factor);
}

gboolean kd_export_header(KdExporter *exporter, GError **error) {
  const KdRun *run = exporter->run;
  GString *text = exporter->text;
  g_string_append(text, "/*\n");
  append_comment_line(text, "Tuned by Kernel Dyno.");
  if (run->kernel_name)
    append_comment_line(text, "Kernel: %s", run->kernel_name);
  if (run->device && run->device->name)
    append_comment_line(text, "Device: %s", run->device->name);
  (exporter->series ? describe_compromise : describe_row)(exporter);
  if (run->is_replayed)
    append_comment_line(text, "Replayed from a recording, not measured by this run.");
  if (!run->checked)
    append_comment_line(text, "The kernel’s outputs were not checked.");
  g_string_append(text, " */\n");
  return append_macros(exporter, append_define, error);
}

static void append_flag(GString *text, guint position, const char *name, const char *value) {
  static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_+-=.,:/@%";
  g_autofree char *flag = g_strdup_printf("-D%s=%s", name, value);
  g_autofree char *quoted = flag[strspn(flag, plain)] ? g_shell_quote(flag) : NULL;
  g_string_append_printf(text, "%s%s", position ? " " : "", quoted ? quoted : flag);
}

gboolean kd_export_flags(KdExporter *exporter, GError **error) {
  if (!append_macros(exporter, append_flag, error))
    return FALSE;
  g_string_append_c(exporter->text, '\n');
  return TRUE;
}
