#pragma once

#include "expr/effort.h"
#include "expr/symbol.h"

/* Python's operators on numbers. Integers lie strictly between -2^127 and 2^127, so each can be
 * negated. `a` and `b` must be numbers; `operand` may be anything. */
gboolean kd_number_binary(KdEffort *effort, KdSymbol symbol, const KdValue *a, const KdValue *b,
                          KdValue *result);
gboolean kd_number_unary(KdEffort *effort, KdSymbol symbol, const KdValue *operand,
                         KdValue *result);

/* Python's int() of a float. */
gboolean kd_number_truncate(KdEffort *effort, double real, KdValue *result);
/* Python's round(number, digits). */
gboolean kd_number_round(KdEffort *effort, const KdValue *number, KdInt digits, KdValue *result);

/* These write no more than they must, for speed, and return TRUE. */
static inline gboolean kd_number_set_integer(KdValue *result, KdInt integer) {
  result->kind = KD_VALUE_INT;
  result->integer = integer;
  return TRUE;
}

static inline gboolean kd_number_set_real(KdValue *result, double real) {
  result->kind = KD_VALUE_FLOAT;
  result->real = real;
  return TRUE;
}
