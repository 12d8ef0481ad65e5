#pragma once

#include "base/error.h"
#include "expr/expr.h"

/* Expressions in these tests may use x, which is 6, and block_size, which is 32. */
static inline char *evaluate_to_repr(const char *text, GError **error) {
  static const char *const names[] = {"x", "block_size", NULL};
  const KdValue slots[] = {KD_INT(6), KD_INT(32)};
  g_auto(KdValue) value = {0};
  g_autoptr(KdExpr) expr = kd_expr_parse(text, names, error);
  return expr && kd_expr_eval(expr, slots, &value, error) ? kd_value_to_repr(&value) : NULL;
}

static inline void expect_value(const char *text, const char *repr) {
  g_autoptr(GError) error = NULL;
  g_autofree char *got = evaluate_to_repr(text, &error);
  if (g_strcmp0(got, repr) != 0)
    g_test_fail_printf("%.200s gave %.200s, not %s", text, got ? got : error->message, repr);
}

static inline void expect_error(const char *text, const char *part) {
  g_autoptr(GError) error = NULL;
  g_autofree char *got = evaluate_to_repr(text, &error);
  if (!g_error_matches(error, KD_ERROR, KD_ERROR_INPUT) || !strstr(error->message, part))
    g_test_fail_printf("%.200s gave %.200s, not an error with %s", text, got ? got : error->message,
                       part);
}
