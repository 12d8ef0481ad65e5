#include <glib/gi18n.h>
#include <math.h>

#include "expr/functions.h"
#include "expr/literal.h"
#include "expr/numbers.h"

static gboolean convert_string(const KdCall *call, KdValueKind kind, KdValue *result) {
  return kd_effort_weigh(call->effort, call->arguments, NULL) &&
         kd_literal_convert(call->effort, call->arguments->string, kind, result);
}

/* The first argument, a number, made whole by the function's own way of rounding. */
static gboolean make_whole(const KdCall *call, KdValue *result) {
  if (kd_value_is_integer(call->arguments))
    return kd_number_set_integer(result, call->arguments->integer);
  return kd_number_truncate(call->effort, call->function->real(call->arguments->real), result);
}

static gboolean run_whole(const KdCall *call, KdValue *result) {
  return kd_call_require(call, kd_value_is_number) && make_whole(call, result);
}

static gboolean run_int(const KdCall *call, KdValue *result) {
  if (call->arguments->kind == KD_VALUE_STRING)
    return convert_string(call, KD_VALUE_INT, result);
  return run_whole(call, result);
}

static gboolean run_float(const KdCall *call, KdValue *result) {
  if (call->arguments->kind == KD_VALUE_STRING)
    return convert_string(call, KD_VALUE_FLOAT, result);
  return kd_call_require(call, kd_value_is_number) &&
         kd_number_set_real(result, kd_value_to_double(call->arguments));
}

static gboolean run_bool(const KdCall *call, KdValue *result) {
  *result = KD_BOOL(kd_value_is_true(call->arguments));
  return TRUE;
}

static gboolean run_round(const KdCall *call, KdValue *result) {
  const KdValue *number = call->arguments;
  const KdValue *digits = call->count > 1 && number[1].kind != KD_VALUE_NONE ? &number[1] : NULL;
  if (!kd_value_is_number(number) || (digits && !kd_value_is_integer(digits)))
    return kd_effort_fail_types(call->effort, call->function->name, number, digits);
  return digits ? kd_number_round(call->effort, number, digits->integer, result)
                : make_whole(call, result);
}

static gboolean run_abs(const KdCall *call, KdValue *result) {
  const KdValue *number = call->arguments;
  if (number->kind == KD_VALUE_FLOAT)
    return kd_number_set_real(result, fabs(number->real));
  return kd_call_require(call, kd_value_is_integer) &&
         kd_number_set_integer(result, ABS(number->integer));
}

static gboolean run_pow(const KdCall *call, KdValue *result) {
  return kd_call_require(call, kd_value_is_number) &&
         kd_number_binary(call->effort, KD_SYMBOL_POWER, &call->arguments[0], &call->arguments[1],
                          result);
}

static gboolean run_real_pow(const KdCall *call, KdValue *result) {
  KdValue base = KD_FLOAT(kd_value_to_double(call->arguments));
  return kd_call_require(call, kd_value_is_number) &&
         kd_number_binary(call->effort, KD_SYMBOL_POWER, &base, &call->arguments[1], result);
}

static gboolean run_gcd(const KdCall *call, KdValue *result) {
  if (!kd_call_require(call, kd_value_is_integer))
    return FALSE;
  KdInt divisor = 0;
  gsize steps = 0;
  for (guint i = 0; i < call->count; i++)
    for (KdInt other = ABS(call->arguments[i].integer); other; steps++) {
      KdInt rest = divisor % other;
      divisor = other;
      other = rest;
    }
  return kd_effort_spend(call->effort, steps) && kd_number_set_integer(result, divisor);
}

/* Python raises an error where C would give a new nan or infinity. */
static gboolean apply_real(const KdCall *call, const KdValue *argument, KdValue *result) {
  double x = kd_value_to_double(argument), y = call->function->real(x);
  if ((isnan(y) && !isnan(x)) || (isinf(y) && isfinite(x))) {
    g_autofree char *text = kd_value_to_text(argument);
    return kd_effort_fail(call->effort, _("%s(%s) has no finite value"), call->function->name,
                          text);
  }
  return kd_number_set_real(result, y);
}

/* A second argument is the base of a logarithm. */
static gboolean run_real(const KdCall *call, KdValue *result) {
  if (!kd_call_require(call, kd_value_is_number))
    return FALSE;
  if (call->count == 1)
    return apply_real(call, call->arguments, result);
  KdValue above, below;
  return apply_real(call, &call->arguments[0], &above) &&
         apply_real(call, &call->arguments[1], &below) &&
         kd_number_binary(call->effort, KD_SYMBOL_DIVIDE, &above, &below, result);
}

const KdFunction kd_number_functions[] = {
    {"abs", 1, 1, run_abs},
    {"bool", 1, 1, run_bool},
    {"ceil", 1, 1, run_whole, ceil},
    {"cos", 1, 1, run_real, cos},
    {"exp", 1, 1, run_real, exp},
    {"float", 1, 1, run_float},
    {"floor", 1, 1, run_whole, floor},
    {"gcd", 0, G_MAXUINT, run_gcd},
    {"int", 1, 1, run_int, trunc},
    {"log", 1, 2, run_real, log},
    {"log10", 1, 1, run_real, log10},
    {"log2", 1, 1, run_real, log2},
    {"math.pow", 2, 2, run_real_pow},
    {"pow", 2, 2, run_pow},
    {"round", 1, 2, run_round, nearbyint},
    {"sin", 1, 1, run_real, sin},
    {"sqrt", 1, 1, run_real, sqrt},
    {"tan", 1, 1, run_real, tan},
    {NULL},
};
