#include "space/order.h"

/* The parameter of `term` with the fewest values among those not placed, or -1. `combinations`
 * receives the product over all of those. */
static int find_narrowest(const KdRules *rules, const KdTerm *term, const gboolean *placed,
                          double *combinations) {
  int narrowest = -1;
  *combinations = 1;
  for (guint i = 0; i < term->parameters->len; i++) {
    guint parameter = g_array_index(term->parameters, guint, i);
    if (placed[parameter])
      continue;
    guint count = kd_rules_count_values(rules, parameter);
    *combinations *= count;
    if (narrowest < 0 || count < kd_rules_count_values(rules, narrowest))
      narrowest = (int)parameter;
  }
  return narrowest;
}

/* Works towards the term that is cheapest to complete. */
static guint choose_next(const KdPart *part, const gboolean *placed) {
  int best = -1;
  double least = 0;
  for (guint i = 0; i < part->terms->len; i++) {
    double combinations = 0;
    int parameter = find_narrowest(part->rules, part->terms->pdata[i], placed, &combinations);
    if (parameter >= 0 && (best < 0 || combinations < least)) {
      best = parameter;
      least = combinations;
    }
  }
  /* A member that no term uses is alone in its part. */
  return best >= 0 ? (guint)best : kd_part_member(part, 0);
}

guint *kd_part_order_for_pruning(const KdPart *part) {
  g_autofree gboolean *placed = g_new0(gboolean, part->rules->parameters->len);
  guint *order = g_new(guint, part->members->len);
  for (guint i = 0; i < part->members->len; i++) {
    order[i] = choose_next(part, placed);
    placed[order[i]] = TRUE;
  }
  return order;
}
