#include "expr/effort.h"

#include <glib/gi18n.h>

gboolean kd_effort_spend(KdEffort *effort, gsize steps) {
  effort->steps += steps;
  return effort->steps <= KD_EXPR_MAX_STEPS ||
         kd_effort_fail(effort, _("the expression takes more than %d steps to evaluate"),
                        KD_EXPR_MAX_STEPS);
}

static gboolean add_weight(const KdValue *value, guint depth, gsize *weight) {
  if (value->kind == KD_VALUE_STRING)
    *weight += g_ref_string_length(value->string);
  if (value->kind != KD_VALUE_LIST)
    return TRUE;
  *weight += value->list->len;
  for (guint i = 0; i < value->list->len; i++)
    if (kd_value_is_sequence(kd_value_item(value, i)) &&
        !add_weight(kd_value_item(value, i), depth + 1, weight))
      return FALSE;
  return depth < KD_EXPR_MAX_DEPTH;
}

gboolean kd_effort_weigh(KdEffort *effort, const KdValue *value, gsize *weight) {
  gsize own = 0;
  if (!add_weight(value, 0, &own))
    return kd_effort_fail_depth(effort);
  if (weight)
    *weight += own;
  return kd_effort_spend(effort, own);
}

gboolean kd_effort_allow_weight(KdEffort *effort, KdInt weight) {
  return weight <= KD_EXPR_MAX_WEIGHT ||
         kd_effort_fail(effort, _("a list or string may hold at most %d items and bytes"),
                        KD_EXPR_MAX_WEIGHT);
}

gboolean kd_effort_fail_depth(KdEffort *effort) {
  return kd_effort_fail(effort, _("the expression is nested or chained more than %d deep"),
                        KD_EXPR_MAX_DEPTH);
}

gboolean kd_effort_fail_overflow(KdEffort *effort) {
  return kd_effort_fail(effort, _("the integer is too large: it must fit in 128 bits"));
}

gboolean kd_effort_fail_types(KdEffort *effort, const char *operation, const KdValue *a,
                              const KdValue *b) {
  static const char *const types[] = {
      [KD_VALUE_NONE] = "None",   [KD_VALUE_BOOL] = "bool",  [KD_VALUE_INT] = "int",
      [KD_VALUE_FLOAT] = "float", [KD_VALUE_STRING] = "str", [KD_VALUE_LIST] = "list"};
  if (!b)
    return kd_effort_fail(effort, _("“%s” does not work on %s"), operation, types[a->kind]);
  return kd_effort_fail(effort, _("“%s” does not work on %s and %s"), operation, types[a->kind],
                        types[b->kind]);
}
