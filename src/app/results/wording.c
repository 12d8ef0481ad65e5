#include "app/results/wording.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text.h"

/* Adds a phrase to a line of them. */
G_GNUC_PRINTF(2, 3) static void add_phrase(GString *line, const char *format, ...) {
  if (line->len > 0)
    g_string_append(line, " · ");
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(line, format, arguments);
  va_end(arguments);
}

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

const char *kd_word_standing(KdResultsModel *model, guint row) {
  const KdRun *run = kd_results_model_get_run(model);
  const KdFinalist *finalist = kd_results_model_find_finalist(model, row);
  KdStatus status = kd_table_get_status(kd_results_model_get_table(model), row);
  if (status != KD_STATUS_CORRECT)
    return kd_status_get_label(status);
  if (row == kd_results_model_get_winner(model)->row)
    return run->state == KD_RUN_FINISHED ? _("Winner") : _("Best so far");
  if (finalist && finalist->ties)
    return _("Tie");
  if (finalist && finalist->is_baseline)
    return _("Default");
  return run->checked ? kd_status_get_label(status) : _("Not checked");
}

char *kd_word_configuration(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  return kd_configuration_to_text(kd_table_get_parameters(table), kd_table_get_choices(table, row));
}

char *kd_word_row(KdResultsModel *model, guint row) {
  const KdTable *table = kd_results_model_get_table(model);
  GString *line = g_string_new(NULL);
  /* Translators: the number of a row. */
  add_phrase(line, _("#%u"), row + 1);
  add_phrase(line, "%s", kd_word_standing(model, row));
  if (kd_table_get_status(table, row) == KD_STATUS_CORRECT) {
    g_autofree char *time =
        kd_word_time((KdSummary){kd_table_get_column(table, KD_COLUMN_TIME)[row],
                                 kd_table_get_column(table, KD_COLUMN_TIME_LOW)[row],
                                 kd_table_get_column(table, KD_COLUMN_TIME_HIGH)[row]});
    add_phrase(line, "%s", time);
  }
  return g_string_free(line, FALSE);
}

char *kd_word_verdict(KdResultsModel *model) {
  const KdWinner *winner = kd_results_model_get_winner(model);
  const KdFinalist *finalist = kd_results_model_find_finalist(model, winner->row);
  GString *line = g_string_new(NULL);
  if (finalist && finalist->is_baseline)
    add_phrase(line, "%s", _("The default is the fastest"));
  else if (winner->row != KD_NO_ROW && isfinite(winner->speedup))
    add_phrase(line, _("%.*f× as fast as the default"), winner->speedup < 2 ? 2 : 1,
               winner->speedup);
  if (winner->n_ties > 0)
    add_phrase(line, ngettext("Ties with %u other", "Ties with %u others", winner->n_ties),
               winner->n_ties);
  return g_string_free(line, FALSE);
}

static void word_going(GString *line, const KdProgress *progress) {
  if (progress->phase == KD_PHASE_STARTING)
    add_phrase(line, "%s", _("Starting…"));
  else if (progress->phase == KD_PHASE_FINALS)
    add_phrase(line, "%s", _("Measuring the leaders again…"));
  else
    add_phrase(line, _("Searching: %'llu of %'llu"), (unsigned long long)progress->done,
               (unsigned long long)progress->planned);
  if (progress->phase == KD_PHASE_SEARCHING && isfinite(progress->seconds_left)) {
    g_autofree char *left = kd_text_from_seconds(progress->seconds_left);
    /* Translators: %s is a duration. */
    add_phrase(line, _("About %s left"), left);
  }
}

static void word_ended(GString *line, const KdRun *run, guint n_rows) {
  static const char *const endings[] = {
      /* Translators: in these three, %s is a duration. */
      [KD_RUN_FINISHED] = N_("Finished in %s"),
      [KD_RUN_STOPPED] = N_("Stopped after %s"),
      [KD_RUN_FAILED] = N_("Failed after %s"),
  };
  if (run->state == KD_RUN_UNFINISHED) {
    add_phrase(line, "%s", _("Unfinished"));
  } else {
    g_autofree char *took =
        kd_text_from_seconds((double)(run->ended - run->started) / G_USEC_PER_SEC);
    add_phrase(line, _(endings[run->state]), took);
  }
  add_phrase(line, ngettext("%u configuration", "%u configurations", n_rows), n_rows);
  if (run->device && run->device->name)
    add_phrase(line, "%s", run->device->name);
}

char *kd_word_progress(KdResultsModel *model) {
  const KdProgress *progress = kd_results_model_get_progress(model);
  GString *line = g_string_new(NULL);
  if (progress)
    word_going(line, progress);
  else
    word_ended(line, kd_results_model_get_run(model), kd_results_model_get_n_rows(model));
  return g_string_free(line, FALSE);
}

char *kd_word_failures(const KdTable *table) {
  GString *line = g_string_new(NULL);
  guint n_failed = kd_table_get_n_rows(table) - kd_table_count_status(table, KD_STATUS_CORRECT);
  if (n_failed > 0)
    add_phrase(line, ngettext("%u failed", "%u failed", n_failed), n_failed);
  for (KdStatus status = KD_STATUS_COMPILE; status <= KD_STATUS_CONSTRAINTS; status++) {
    guint count = kd_table_count_status(table, status);
    if (count > 0)
      /* Translators: a kind of failure, and how many there were. */
      add_phrase(line, _("%s: %u"), kd_status_get_label(status), count);
  }
  return g_string_free(line, FALSE);
}
