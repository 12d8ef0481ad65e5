#include "cli/progress.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "results/series.h"

static const gint64 TERMINAL_INTERVAL_US = G_USEC_PER_SEC / 10;
static const gint64 LOG_INTERVAL_US = 5 * G_USEC_PER_SEC;
/* The first failures tell what is going wrong; the rest are in the results. */
enum { MOST_FAILURES_SHOWN = 12 };

static void erase(KdProgressLine *line) {
  if (line->line_is_open)
    fputs("\r\033[K", stderr);
  line->line_is_open = FALSE;
}

static void on_notice(const char *text, gpointer data) {
  KdProgressLine *line = data;
  g_free(line->last_notice);
  line->last_notice = g_strdup(text);
  erase(line);
  fprintf(stderr, "kdyno: %s\n", text);
}

static void on_started(const KdRun *run, gpointer data) {
  KdProgressLine *line = data;
  line->run = run;
  erase(line);
  line->best_ms = 0;
  line->failed = 0;
  g_autofree char *size = kd_size_to_text(kd_run_get_size(run));
  if (run->n_sizes > 1)
    fprintf(stderr, _("Tuning %s on %s at size %s\n"), run->kernel_name, run->device->name, size);
  else
    fprintf(stderr,
            run->is_replayed ? _("Replaying %s as recorded on %s\n") : _("Tuning %s on %s\n"),
            run->kernel_name, run->device->name);
}

static void show_failure(KdProgressLine *line, const KdResult *result) {
  if ((g_strcmp0(result->message, line->last_failure) == 0 &&
       result->reused == line->last_failure_is_old) ||
      line->failures_shown > MOST_FAILURES_SHOWN)
    return;
  g_free(line->last_failure);
  line->last_failure = g_strdup(result->message);
  line->last_failure_is_old = result->reused;
  erase(line);
  if (line->failures_shown++ == MOST_FAILURES_SHOWN) {
    fputs(_("More configurations fail; the csv export gives every reason.\n"), stderr);
    return;
  }
  g_autofree char *name = kd_configuration_to_text(line->run->parameters, result->choices);
  fprintf(stderr, result->reused ? _("%s: %s (old, from an earlier run): %s\n") : "%s: %s: %s\n",
          name, kd_status_get_label(result->status), result->message);
}

static void on_result(guint row, const KdResult *result, gpointer data) {
  KdProgressLine *line = data;
  if (result->status != KD_STATUS_CORRECT) {
    line->failed++;
    show_failure(line, result);
  } else if (line->best_ms == 0 || result->time_ms.median < line->best_ms) {
    line->best_ms = result->time_ms.median;
  }
}

static char *describe(const KdProgressLine *line, const KdProgress *progress) {
  g_autofree char *size = kd_size_to_text(progress->comparing);
  if (*size)
    return g_strdup_printf(_("Comparing the leaders of all sizes at size %s"), size);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT, progress->done,
                  progress->planned);
  if (progress->phase == KD_PHASE_FINALS)
    g_string_append_printf(text, "%s (%.0f%%)", _(", measuring the leaders again"),
                           100 * progress->fraction);
  if (line->best_ms > 0) {
    g_autofree char *best = kd_text_from_ms(line->best_ms);
    g_string_append_printf(text, _(", best %s"), best);
  }
  if (progress->power.watts > 0)
    g_string_append_printf(text, _(", now %.*f W"), progress->power.watts < 10,
                           progress->power.watts);
  if (line->failed)
    g_string_append_printf(text, ngettext(", %u failed", ", %u failed", line->failed),
                           line->failed);
  g_autofree char *runners = kd_runner_counts_to_text(&progress->runners);
  if (runners)
    g_string_append_printf(text, " (%s)", runners);
  if (isfinite(progress->seconds_left)) {
    g_autofree char *left = kd_text_from_seconds(progress->seconds_left);
    g_string_append_printf(text, _(", %s left"), left);
  }
  return g_string_free(text, FALSE);
}

void kd_progress_line_show_wait(const KdRunnerCounts *counts, gpointer data) {
  KdProgressLine *line = data;
  if (*counts->words && g_strcmp0(counts->words, line->last_words) != 0) {
    g_free(line->last_words);
    line->last_words = g_strdup(counts->words);
    erase(line);
    fprintf(stderr, "%s\n", counts->words);
  }
  if (counts->working == 0 && counts->waiting > 0 && isatty(STDERR_FILENO)) {
    g_autofree char *text = kd_runner_counts_to_text(counts);
    fprintf(stderr, "\r%s\033[K", text);
    line->line_is_open = TRUE;
  }
}

static void on_progress(const KdProgress *progress, gpointer data) {
  KdProgressLine *line = data;
  kd_progress_line_show_wait(&progress->runners, line);
  if (progress->runners.working == 0 && progress->runners.waiting > 0)
    return;
  gboolean is_terminal = isatty(STDERR_FILENO);
  gint64 now = g_get_monotonic_time();
  if (progress->phase == KD_PHASE_STARTING || (!is_terminal && progress->done == 0) ||
      now - line->shown_at < (is_terminal ? TERMINAL_INTERVAL_US : LOG_INTERVAL_US))
    return;
  line->shown_at = now;
  g_autofree char *former = line->last_text;
  line->last_text = describe(line, progress);
  if (is_terminal || g_strcmp0(line->last_text, former) != 0)
    fprintf(stderr, is_terminal ? "\r%s\033[K" : "%s\n", line->last_text);
  line->line_is_open = is_terminal;
}

const KdTuneObserver kd_progress_line_observer = {on_started, on_result, on_progress, on_notice};

void kd_progress_line_clear(KdProgressLine *line) {
  erase(line);
  g_free(line->last_failure);
  g_free(line->last_notice);
  g_free(line->last_words);
  g_free(line->last_text);
}
