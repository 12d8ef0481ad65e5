#pragma once

#include <glib.h>

/* Past this many added and removed lines, all between the first and the last change is shown as
 * replaced. The search needs memory with the square of it: 8 MB. */
enum { KD_DIFF_MOST_EDITS = 2000 };

/* The hunks of a unified diff, with `context` lines around each change and no file names. Empty if
 * the texts have the same lines, however those end. Free it. */
char *kd_diff_lines(const char *before, const char *after, guint context);
