#pragma once

#include "base/error.h"
#include "expr/value.h"

enum {
  /* Room for a written-out list of a hundred thousand values. */
  KD_EXPR_MAX_TEXT = 1000000,
  /* Parsing and evaluating recurse this deep, which a thread's stack must hold. */
  KD_EXPR_MAX_DEPTH = 500,
  /* Loop variables in scope at once; each has a place on the stack. */
  KD_EXPR_MAX_LOOPS = 32,
  /* Items and bytes in one value, nested ones included: about 32 MB. */
  KD_EXPR_MAX_WEIGHT = 1000000,
  /* Enough to filter the longest list, and over in a fraction of a second. */
  KD_EXPR_MAX_STEPS = 20000000,
};

/* Work that takes far longer than an operator, which is one step. */
enum {
  KD_STEPS_TO_STORE_ITEM = 4,
  KD_STEPS_TO_ALLOCATE = 12,
  KD_STEPS_TO_SPELL = 128,
};

/* What one parse or evaluation has spent, and where its error goes. */
typedef struct {
  gsize steps;
  GError **error;
} KdEffort;

#define kd_effort_fail(effort, ...) kd_fail((effort)->error, KD_ERROR_INPUT, __VA_ARGS__)

gboolean kd_effort_spend(KdEffort *effort, gsize steps);
/* Spends a step on each item and byte inside `value`, and adds their number to `*weight`, if any.
 */
gboolean kd_effort_weigh(KdEffort *effort, const KdValue *value, gsize *weight);
/* Fails if a list or string of this weight is too large to make. */
gboolean kd_effort_allow_weight(KdEffort *effort, KdInt weight);

/* These always fail. */
gboolean kd_effort_fail_depth(KdEffort *effort);
gboolean kd_effort_fail_overflow(KdEffort *effort);
/* `b` is NULL for an operator or function with one operand. */
gboolean kd_effort_fail_types(KdEffort *effort, const char *operation, const KdValue *a,
                              const KdValue *b);
