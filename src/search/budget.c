#include "search/budget.h"

#include <float.h>
#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "base/error.h"

static const struct {
  const char *suffix;
  double seconds;
} time_units[] = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};

static gboolean read_budget(const char *text, KdBudget *budget) {
  if (g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT64, &budget->configurations, NULL))
    return TRUE;
  char *unit = NULL;
  double number = g_ascii_strtod(text, &unit);
  /* strtod also reads signs, hexadecimal, "inf" and "nan". */
  if (unit != text + strspn(text, "0123456789.") || number <= 0 || !isfinite(number))
    return FALSE;
  unit += strspn(unit, " ");
  if (g_str_equal(unit, "%")) {
    budget->fraction = number / 100;
    return budget->fraction <= 1;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(time_units); i++)
    if (g_str_equal(unit, time_units[i].suffix))
      budget->seconds = number * time_units[i].seconds;
  return budget->seconds > 0;
}

gboolean kd_budget_parse(const char *text, KdBudget *budget, GError **error) {
  g_autofree char *stripped = g_strstrip(g_strdup(text));
  KdBudget parsed = {0};
  if (!read_budget(stripped, &parsed))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("“%s” is not a budget. Give a number of configurations (200), a time (90s, "
                     "5m, 2h) or a share of the space (10%%), above zero and up to 100%%."),
                   text);
  *budget = parsed;
  return TRUE;
}

gboolean kd_budget_is_unlimited(const KdBudget *budget) {
  return budget->configurations == 0 && budget->seconds <= 0 && budget->fraction <= 0;
}

guint64 kd_budget_count(const KdBudget *budget, double valid) {
  double allowed = valid;
  if (budget->fraction > 0 && budget->fraction < 1) {
    /* A share rounds up, but 7% of 100 is 7.000000000000001 and must stay 7. */
    allowed = ceil(valid * budget->fraction * (1 - 4 * DBL_EPSILON));
  }
  guint64 count = allowed >= 0x1p64 ? G_MAXUINT64 : (guint64)allowed;
  return budget->configurations > 0 ? MIN(count, budget->configurations) : count;
}
