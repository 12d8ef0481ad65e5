/* The input is an expression in the variables below. */

#include "expr/clause.h"
#include "expr/effort.h"
#include "fuzz.h"

static const char *const names[] = {"x", "block_size", "y", NULL};
enum { N_NAMES = G_N_ELEMENTS(names) - 1 };
/* Short enough to be within the limits on length and depth when it is read back. */
enum { SHORT_REPR = 200 };

__typeof__(kd_effort_spend) __real_kd_effort_spend, __wrap_kd_effort_spend;

/* An instrumented build takes seconds to reach the real limit on steps, so in every target it comes
 * sooner. The linker sends the product's calls here. */
gboolean __wrap_kd_effort_spend(KdEffort *effort, gsize steps) {
  enum { MOST_STEPS = 50000 };
  return __real_kd_effort_spend(effort,
                                effort->steps + steps > MOST_STEPS ? KD_EXPR_MAX_STEPS + 1 : steps);
}

static void check_repr_reads_back(const KdValue *value) {
  g_autofree char *repr = kd_value_to_repr(value);
  check_text(repr);
  if (strlen(repr) > SHORT_REPR)
    return;
  g_auto(KdValue) read = {0};
  g_autoptr(GError) error = NULL;
  kd_expr_eval_constant(repr, &read, &error);
  g_assert_no_error(error);
  g_autofree char *again = kd_value_to_repr(&read);
  g_assert_cmpstr(again, ==, repr);
}

/* Spaces are pruned by predictions, so a wrong one would lose configurations. */
static KdTruth test_clause(const KdClause *clause, const KdValue *slots,
                           const KdInterval *intervals) {
  KdTruth verdict = kd_clause_test(clause, slots, NULL);
  KdTruth predicted = kd_clause_predict(clause, intervals);
  if (predicted == KD_TRUTH_EITHER)
    g_assert_cmpint(verdict, !=, KD_TRUTH_ERROR);
  else if (predicted != KD_TRUTH_UNKNOWN)
    g_assert_cmpint(verdict, ==, predicted);
  return verdict;
}

static void evaluate(const KdExpr *expr, const KdValue *slots, const KdInterval *intervals) {
  g_autoptr(GPtrArray) clauses = kd_expr_split(expr);
  KdTruth verdict = KD_TRUTH_TRUE;
  for (guint i = 0; i < clauses->len && verdict == KD_TRUTH_TRUE; i++)
    verdict = test_clause(clauses->pdata[i], slots, intervals);

  GError *error = NULL;
  g_auto(KdValue) value = {0};
  if (!check_outcome(kd_expr_eval(expr, slots, &value, &error), &error))
    return;
  g_assert_cmpint(verdict, ==, kd_value_is_true(&value) ? KD_TRUTH_TRUE : KD_TRUTH_FALSE);
  check_repr_reads_back(&value);
}

void fuzz_expression(const char *data, gsize size) {
  GError *error = NULL;
  g_autofree char *text = g_strndup(data, size);
  g_autoptr(KdExpr) expr = kd_expr_parse(text, names, &error);
  if (!check_outcome(expr != NULL, &error))
    return;
  const KdValue rows[][N_NAMES] = {{KD_INT(6), KD_INT(32), KD_FLOAT(0.5)},
                                   {KD_INT(-3), KD_INT(G_MAXINT), KD_BOOL(FALSE)}};
  KdInterval intervals[N_NAMES];
  for (guint i = 0; i < N_NAMES; i++)
    intervals[i] = kd_interval_around((KdValue[]){rows[0][i], rows[1][i]}, 2);
  for (guint i = 0; i < G_N_ELEMENTS(rows); i++)
    evaluate(expr, rows[i], intervals);
}
