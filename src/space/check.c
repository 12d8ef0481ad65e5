#include "space/check.h"

static KdVerdict test(KdCheck *check, const KdAssignment *assignment) {
  if (!check->memo)
    return kd_clause_test(check->term->clause, assignment->slots, NULL);
  const GArray *parameters = check->term->parameters;
  gsize index = 0;
  for (guint i = 0; i < parameters->len; i++) {
    guint parameter = g_array_index(parameters, guint, i);
    index = index * kd_rules_count_values(assignment->rules, parameter) +
            assignment->choices[parameter];
  }
  if (check->memo[index] == KD_VERDICT_UNKNOWN)
    check->memo[index] = kd_clause_test(check->term->clause, assignment->slots, NULL);
  return check->memo[index];
}

static gboolean may_pass(KdCheck *check, const KdAssignment *assignment, guint level) {
  KdVerdict verdict = kd_clause_predict(check->term->clause, assignment->intervals);
  if (check->must_raise)
    return verdict == KD_VERDICT_UNKNOWN;
  check->settled_level = verdict == KD_VERDICT_TRUE ? level : G_MAXUINT;
  return verdict != KD_VERDICT_FALSE;
}

gboolean kd_check_passes(KdCheck *check, const KdAssignment *assignment, guint level) {
  if (check->settled_level < level)
    return TRUE;
  if (level < check->last_level)
    return may_pass(check, assignment, level);
  return test(check, assignment) == (check->must_raise ? KD_VERDICT_ERROR : KD_VERDICT_TRUE);
}
