#pragma once

#include <glib.h>

/* Limits on a run. The first one reached ends it; 0 is no limit. */
typedef struct {
  guint64 configurations;
  double seconds;
  double fraction; /* of the valid configurations, up to 1 */
} KdBudget;

/* Reads "200", "90s", "5m", "2h" or "10%". */
gboolean kd_budget_parse(const char *text, KdBudget *budget, GError **error);
gboolean kd_budget_is_unlimited(const KdBudget *budget);
/* How many of `valid` configurations the budget allows: at least one, and at most all. */
guint64 kd_budget_count(const KdBudget *budget, double valid);
