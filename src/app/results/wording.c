#include "app/results/wording.h"

#include <glib/gi18n.h>
#include <math.h>

#include "app/results/row-field.h"
#include "base/text.h"

/* Adds a phrase to a line of them. */
#define DOT " · "

char *kd_word_time(KdSummary time_ms) {
  g_autofree char *median = kd_text_from_ms(time_ms.median);
  double percent =
      100 * MAX(time_ms.high - time_ms.median, time_ms.median - time_ms.low) / time_ms.median;
  if (!isfinite(percent) || percent <= 0)
    return g_steal_pointer(&median);
  /* Rounded up, so that it never claims more precision than was measured. */
  double shown = percent < 1 ? ceil(percent * 10) / 10 : ceil(percent);
  /* Translators: a time and its uncertainty in per cent. */
  return g_strdup_printf(_("%s ±%g%%"), median, shown);
}

static const char *word_old_failure(KdStatus status) {
  static const char *const labels[] = {
      [KD_STATUS_COMPILE] = N_("Compile error (old)"),
      [KD_STATUS_RUNTIME] = N_("Runtime error (old)"),
      [KD_STATUS_TIMEOUT] = N_("Timed out (old)"),
      [KD_STATUS_CORRECTNESS] = N_("Wrong result (old)"),
      [KD_STATUS_CONSTRAINTS] = N_("Over a limit (old)"),
  };
  return _(labels[status]);
}

const char *kd_word_standing(KdResultsModel *model, guint row) {
  const KdRun *run = kd_results_model_get_run(model);
  const KdFinalist *finalist = kd_results_model_find_finalist(model, row);
  KdStatus status = kd_table_get_status(kd_results_model_get_table(model), row);
  if (kd_table_is_old_failure(kd_results_model_get_table(model), row))
    return word_old_failure(status);
  if (status != KD_STATUS_CORRECT)
    return kd_status_get_label(status);
  if (row == kd_results_model_get_winner(model)->row)
    return run->state == KD_RUN_FINISHED ? _("Winner") : _("Best so far");
  if (kd_dataset_is_on_front(kd_results_model_get_dataset(model), row))
    return _("On the front");
  if (finalist && finalist->ties)
    return _("Tie");
  if (finalist && finalist->is_baseline)
    return _("Default");
  return run->checked || run->is_replayed ? kd_status_get_label(status) : _("Not checked");
}

char *kd_word_configuration(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  return kd_configuration_to_text(kd_table_get_parameters(table), kd_table_get_choices(table, row));
}

static void add_power(GString *line, const KdTable *table, guint row, guint except) {
  const char *names[] = {KD_FIGURE_ENERGY, KD_FIGURE_POWER};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    int column = kd_table_find_column(table, names[i]);
    if (column < 0 || (guint)column == except || isnan(kd_table_get_column(table, column)[row]))
      continue;
    g_autofree char *text = kd_row_field_get_text((KdRowField){KD_ROW_COLUMN, column}, table, row);
    kd_text_add(line, DOT, "%s", text);
  }
}

char *kd_word_objective(KdResultsModel *model) {
  const KdDataset *dataset = kd_results_model_get_dataset(model);
  const KdWinner *winner = kd_results_model_get_winner(model);
  KdRowField field = {KD_ROW_COLUMN, kd_dataset_get_objective(dataset)};
  if (field.index == KD_COLUMN_TIME)
    return kd_word_time(winner->time_ms);
  g_autofree char *value = kd_row_field_get_text(field, dataset->table, winner->row);
  KdFigureInfo info = kd_row_field_describe(field, dataset->table);
  return g_strjoin(" ", value, kd_figure_is_power(info.name) ? NULL : info.label, NULL);
}

char *kd_word_steps(KdResultsModel *model, guint row) {
  g_autoptr(KdStandings) standings =
      kd_standings_new(kd_results_model_get_run(model), kd_results_model_get_table(model));
  g_autoptr(GPtrArray) figures = kd_standings_list_figures(standings, row);
  return kd_figures_word_steps(figures);
}

char *kd_word_readings(KdResultsModel *model) {
  const KdDataset *dataset = kd_results_model_get_dataset(model);
  const KdWinner *winner = kd_results_model_get_winner(model);
  guint objective = kd_dataset_get_objective(dataset);
  GString *line = g_string_new(NULL);
  g_autofree char *time = kd_word_time(winner->time_ms);
  if (objective != KD_COLUMN_TIME)
    kd_text_add(line, DOT, "%s", time);
  double cold_ms = kd_table_get_number(dataset->table, winner->row, KD_FIGURE_COLD_TIME);
  double warm_ms = kd_table_get_number(dataset->table, winner->row, KD_FIGURE_WARM_TIME);
  if (!isnan(cold_ms) && !isnan(warm_ms)) {
    g_autofree char *cold = kd_text_from_ms(cold_ms), *warm = kd_text_from_ms(warm_ms);
    kd_text_add(line, DOT, _("L2 cache: %s cold, %s warm"), cold, warm);
  }
  if (winner->n_throttled > 0)
    kd_text_add(line, DOT,
                ngettext("%u sample throttled", "%u samples throttled", winner->n_throttled),
                winner->n_throttled);
  add_power(line, dataset->table, winner->row, objective);
  g_autofree char *steps = kd_word_steps(model, winner->row);
  if (steps)
    kd_text_add(line, DOT, "%s", steps);
  if (dataset->run->goal->bound)
    /* Translators: %s is a condition, such as "power <= 250". */
    kd_text_add(line, DOT, _("Within %s"), dataset->run->goal->bound);
  return g_string_free(line, FALSE);
}

char *kd_word_remarks(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  g_autoptr(GString) lines = g_string_new(kd_table_get_message(table, row));
  KdCause cause = kd_table_get_cause(table, row);
  if (kd_table_is_old_failure(table, row))
    g_string_append_printf(lines, "\n%s",
                           _("An earlier run found this failure. Tune afresh to try it again."));
  else if (cause != KD_CAUSE_NONE && kd_cause_may_pass(cause))
    g_string_append_printf(lines, "\n%s",
                           _("This may be due to the moment, so the next run tries it again."));
  guint n_throttled = kd_row_count_throttled(table, row);
  if (n_throttled > 0) {
    g_string_append_c(lines, '\n');
    g_string_append_printf(lines,
                           ngettext("The device throttled during %u sample.",
                                    "The device throttled during %u samples.", n_throttled),
                           n_throttled);
  }
  if (kd_row_has_short_window(table, row))
    g_string_append_printf(lines, "\n%s",
                           _("Power and energy (≈) come from too short a window for the sensor."));
  return g_utf8_make_valid(g_strchug(lines->str), -1);
}

/* Whether a tip has this field anyway: in its title, in the configuration, or from `earlier`. */
static gboolean is_told(KdRowField field, const KdTable *table, const KdRowField *earlier,
                        guint count) {
  for (guint i = 0; i < count; i++)
    if (kd_row_field_equal(field, earlier[i]))
      return TRUE;
  return field.kind != KD_ROW_COLUMN || field.index == KD_COLUMN_TIME ||
         kd_figure_is_power(kd_table_get_column_name(table, field.index));
}

char *kd_word_tip(KdResultsModel *model, guint row, const KdRowField *fields, guint n_fields) {
  const KdTable *table = kd_results_model_get_table(model);
  g_autofree char *title = kd_word_row(model, row);
  g_autoptr(GString) line = g_string_new(title);
  for (guint i = 0; i < n_fields; i++) {
    if (is_told(fields[i], table, fields, i))
      continue;
    g_autofree char *value = kd_row_field_get_text(fields[i], table, row);
    if (*value)
      kd_text_add(line, DOT, "%s %s", kd_row_field_get_title(fields[i], table), value);
  }
  g_autofree char *configuration = kd_word_configuration(model, row);
  g_autofree char *remarks = kd_word_remarks(model, row);
  g_autofree char *text =
      g_strjoin("\n", line->str, configuration, *remarks ? remarks : NULL, NULL);
  return g_utf8_make_valid(text, -1);
}

static char *word_limit(const KdRange *range, const KdTable *table, double number) {
  g_auto(GStrv) levels = kd_row_field_get_levels(range->field, table);
  if (!levels)
    return kd_unit_format(kd_row_field_describe(range->field, table).unit, number);
  return g_strdup(levels[(guint)fmax(0, fmin(number, g_strv_length(levels) - 1))]);
}

char *kd_word_range(const KdRange *range, const KdTable *table) {
  const char *title = kd_row_field_get_long_title(range->field, table);
  g_autofree char *low = word_limit(range, table, range->low);
  g_autofree char *high = word_limit(range, table, range->high);
  if (range->low > range->high)
    /* Translators: %s names a parameter, and the filter admits none of its values. */
    return g_strdup_printf(_("%s: no value"), title);
  /* Translators: a column's title, then its one value or the ends of a range. */
  return g_str_equal(low, high) ? g_strdup_printf(_("%s: %s"), title, low)
                                : g_strdup_printf(_("%s: %s to %s"), title, low, high);
}

char *kd_word_row(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  GString *line = g_string_new(NULL);
  /* Translators: the number of a row. */
  kd_text_add(line, DOT, _("#%u"), row + 1);
  kd_text_add(line, DOT, "%s", kd_word_standing(model, row));
  if (kd_table_get_status(table, row) == KD_STATUS_CORRECT) {
    g_autofree char *time = kd_word_time(kd_table_get_time(table, row));
    kd_text_add(line, DOT, "%s", time);
    add_power(line, table, row, KD_COLUMN_TIME);
  }
  return g_string_free(line, FALSE);
}

char *kd_word_verdict(KdResultsModel *model) {
  const KdWinner *winner = kd_results_model_get_winner(model);
  GString *line = g_string_new(NULL);
  g_autofree char *speedup = kd_speedup_describe(winner->speedup, winner->speedup_basis,
                                                 kd_results_model_get_run(model)->goal);
  if (speedup)
    kd_text_add(line, DOT, "%s", speedup);
  if (winner->n_ties > 0)
    kd_text_add(line, DOT, ngettext("Ties with %u other", "Ties with %u others", winner->n_ties),
                winner->n_ties);
  const GArray *front = kd_results_model_get_dataset(model)->front;
  if (front && front->len > 0)
    kd_text_add(line, DOT, ngettext("%u on the front", "%u on the front", front->len), front->len);
  return g_string_free(line, FALSE);
}

static void word_going(GString *line, const KdProgress *progress) {
  if (progress->phase == KD_PHASE_STARTING)
    kd_text_add(line, DOT, "%s", _("Starting…"));
  else if (progress->phase == KD_PHASE_FINALS)
    kd_text_add(line, DOT, "%s", _("Measuring the leaders again…"));
  else
    kd_text_add(line, DOT, _("Searching: %llu of %llu"), (unsigned long long)progress->done,
                (unsigned long long)progress->planned);
  if (progress->phase == KD_PHASE_SEARCHING && isfinite(progress->seconds_left)) {
    g_autofree char *left = kd_text_from_seconds(progress->seconds_left);
    /* Translators: %s is a duration. */
    kd_text_add(line, DOT, _("About %s left"), left);
  }
  const KdRunnerCounts *counts = &progress->runners;
  g_autofree char *runners = kd_runner_counts_to_text(counts);
  if (runners)
    kd_text_add(line, DOT, "%s", runners);
  if (counts->working == 0 && counts->waiting > 0 && *counts->words)
    kd_text_add(line, DOT, "%s", counts->words);
}

static void word_ended(GString *line, const KdRun *run, guint n_rows) {
  static const char *const endings[] = {
      /* Translators: in these three, %s is a duration. */
      [KD_RUN_FINISHED] = N_("Finished in %s"),
      [KD_RUN_STOPPED] = N_("Stopped after %s"),
      [KD_RUN_FAILED] = N_("Failed after %s"),
  };
  if (run->state == KD_RUN_UNFINISHED) {
    kd_text_add(line, DOT, "%s", _("Unfinished"));
  } else if (run->is_replayed && run->ended == run->started) {
    /* It was imported, so it took no time here. */
    kd_text_add(line, DOT, "%s",
                run->state == KD_RUN_FINISHED ? _("Recording") : _("Unfinished recording"));
  } else {
    g_autofree char *took =
        kd_text_from_seconds((double)(run->ended - run->started) / G_USEC_PER_SEC);
    kd_text_add(line, DOT, _(endings[run->state]), took);
  }
  kd_text_add(line, DOT, ngettext("%u configuration", "%u configurations", n_rows), n_rows);
  if (run->device && run->device->name)
    kd_text_add(line, DOT, "%s", run->device->name);
}

char *kd_word_progress(KdResultsModel *model) {
  const KdProgress *progress = kd_results_model_get_progress(model);
  GString *line = g_string_new(NULL);
  if (progress)
    word_going(line, progress);
  else
    word_ended(line, kd_results_model_get_run(model), kd_results_model_get_n_rows(model));
  const KdRun *run = kd_results_model_get_run(model);
  const char *compiler = run ? kd_toolchain_get_cuda_compiler(run->toolchain) : NULL;
  if (compiler)
    kd_text_add(line, DOT, _("compiled with %s"), compiler);
  return g_string_free(line, FALSE);
}

char *kd_word_failures(const KdTable *table) {
  GString *line = g_string_new(NULL);
  guint n_failed = kd_table_get_n_rows(table) - kd_table_count_status(table, KD_STATUS_CORRECT);
  if (n_failed > 0)
    kd_text_add(line, DOT, ngettext("%u failed", "%u failed", n_failed), n_failed);
  for (KdStatus status = KD_STATUS_COMPILE; status <= KD_STATUS_CONSTRAINTS; status++) {
    guint count = kd_table_count_status(table, status);
    if (count > 0)
      /* Translators: a kind of failure, and how many there were. */
      kd_text_add(line, DOT, _("%s: %u"), kd_status_get_label(status), count);
  }
  return g_string_free(line, FALSE);
}
