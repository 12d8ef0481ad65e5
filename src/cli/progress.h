#pragma once

#include "engine/engine.h"

/* Shows a run on standard error: one line that is rewritten on a terminal, and a line every few
 * seconds in a log. Zero it, and pass it as the observer's data. */
typedef struct {
  const KdRun *run;
  double best_ms; /* 0 until something works */
  guint failed;
  guint failures_shown;
  gboolean last_failure_is_old;
  char *last_failure;
  char *last_notice;
  char *last_words; /* of a waiting runner */
  char *last_text;
  gint64 shown_at;
  gboolean line_is_open;
} KdProgressLine;

extern const KdTuneObserver kd_progress_line_observer;

/* Shows that runners are awaited. A KdRunnerCountsFunc. */
void kd_progress_line_show_wait(const KdRunnerCounts *counts, gpointer line);

/* Erases the line, and frees what it holds. */
void kd_progress_line_clear(KdProgressLine *line);
