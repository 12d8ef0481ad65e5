#pragma once

#include "expr/numbers.h"

/* Python's binary operators and comparisons on values of any type. The caller clears `result` even
 * after a failure. */

gboolean kd_operate_on_sequences(KdEffort *effort, KdSymbol symbol, const KdValue *a,
                                 const KdValue *b, KdValue *result);

static inline gboolean kd_operate(KdEffort *effort, KdSymbol symbol, const KdValue *a,
                                  const KdValue *b, KdValue *result) {
  if (G_LIKELY(kd_value_is_number(a) && kd_value_is_number(b)))
    return kd_number_binary(effort, symbol, a, b, result);
  return kd_operate_on_sequences(effort, symbol, a, b, result);
}

gboolean kd_relate(KdEffort *effort, KdSymbol relation, const KdValue *a, const KdValue *b,
                   gboolean *holds);

/* `relation` is one of == != < <= > >=. */
static inline gboolean kd_order_satisfies(KdOrder order, KdSymbol relation) {
  /* The columns are less, equal, greater and unordered. */
  static const guint8 table[][4] = {
      [KD_SYMBOL_EQUAL] = {0, 1, 0, 0},   [KD_SYMBOL_NOT_EQUAL] = {1, 0, 1, 1},
      [KD_SYMBOL_LESS] = {1, 0, 0, 0},    [KD_SYMBOL_LESS_EQUAL] = {1, 1, 0, 0},
      [KD_SYMBOL_GREATER] = {0, 0, 1, 0}, [KD_SYMBOL_GREATER_EQUAL] = {0, 1, 1, 0}};
  return table[relation][order - KD_ORDER_LESS];
}
