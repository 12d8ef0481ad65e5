#include <glib/gi18n.h>

#include "expr/functions.h"
#include "expr/operators.h"
#include "expr/sequences.h"

static gboolean run_list(const KdCall *call, KdValue *result) {
  return kd_sequence_items(call->effort, call->function->name, call->arguments, result);
}

/* The first argument's items, paid for as if each were visited. */
static gboolean visit_items(const KdCall *call, KdValue *items) {
  return run_list(call, items) && kd_effort_spend(call->effort, items->list->len);
}

static gboolean run_len(const KdCall *call, KdValue *result) {
  const KdValue *sequence = call->arguments;
  if (sequence->kind == KD_VALUE_LIST)
    return kd_number_set_integer(result, sequence->list->len);
  return kd_call_require(call, kd_value_is_sequence) &&
         kd_effort_weigh(call->effort, sequence, NULL) &&
         kd_number_set_integer(result, g_utf8_strlen(sequence->string, -1));
}

static gboolean run_str(const KdCall *call, KdValue *result) {
  gsize weight = 1;
  if (!kd_effort_weigh(call->effort, call->arguments, &weight) ||
      !kd_effort_spend(call->effort, weight * KD_STEPS_TO_SPELL))
    return FALSE;
  g_autofree char *text = kd_value_to_text(call->arguments);
  *result = kd_value_new_string(text);
  return kd_effort_allow_weight(call->effort, strlen(text));
}

static gboolean run_range(const KdCall *call, KdValue *result) {
  const KdValue *given = call->arguments;
  return kd_call_require(call, kd_value_is_integer) &&
         kd_sequence_range(call->effort, call->count > 1 ? given[0].integer : 0,
                           given[call->count > 1].integer, call->count > 2 ? given[2].integer : 1,
                           result);
}

static gboolean run_slice(const KdCall *call, KdValue *result) {
  return kd_sequence_slice(call->effort, call->arguments, call->arguments + 1, result);
}

/* Of equal candidates, the first wins. */
static gboolean pick(const KdCall *call, KdSymbol beats, const KdValue *candidates, guint count,
                     KdValue *result) {
  if (!count)
    return kd_effort_fail(call->effort, _("“%s” needs at least one item"), call->function->name);
  const KdValue *best = candidates;
  for (guint i = 1; i < count; i++) {
    gboolean is_better;
    if (!kd_relate(call->effort, beats, &candidates[i], best, &is_better))
      return FALSE;
    best = is_better ? &candidates[i] : best;
  }
  *result = kd_value_copy(best);
  return TRUE;
}

static gboolean find_extreme(const KdCall *call, KdSymbol beats, KdValue *result) {
  if (call->count > 1)
    return pick(call, beats, call->arguments, call->count, result);
  g_auto(KdValue) items = {0};
  return visit_items(call, &items) &&
         pick(call, beats, (const KdValue *)items.list->data, items.list->len, result);
}

static gboolean run_min(const KdCall *call, KdValue *result) {
  return find_extreme(call, KD_SYMBOL_LESS, result);
}

static gboolean run_max(const KdCall *call, KdValue *result) {
  return find_extreme(call, KD_SYMBOL_GREATER, result);
}

static gboolean run_sum(const KdCall *call, KdValue *result) {
  g_auto(KdValue) items = {0};
  if (!visit_items(call, &items))
    return FALSE;
  *result = call->count > 1 ? kd_value_copy(&call->arguments[1]) : KD_INT(0);
  if (result->kind == KD_VALUE_STRING)
    return kd_effort_fail_types(call->effort, call->function->name, result, NULL);
  for (guint i = 0; i < items.list->len; i++) {
    g_auto(KdValue) so_far = *result;
    *result = (KdValue){0};
    if (!kd_operate(call->effort, KD_SYMBOL_ADD, &so_far, kd_value_item(&items, i), result))
      return FALSE;
  }
  return TRUE;
}

static gboolean run_any_or_all(const KdCall *call, KdValue *result) {
  g_auto(KdValue) items = {0};
  if (!visit_items(call, &items))
    return FALSE;
  gboolean stopped = FALSE;
  for (guint i = 0; i < items.list->len && !stopped; i++)
    stopped = kd_stops_at(call->function->stop_at, kd_value_item(&items, i));
  *result = KD_BOOL(stopped == (call->function->stop_at == KD_STOP_AT_TRUE));
  return TRUE;
}

typedef struct {
  KdEffort *effort;
  gboolean ok;
} Sorting;

/* GLib's sort is a stable merge, which asks only whether `a` may stay before `b`. */
static int compare_items(gconstpointer a, gconstpointer b, gpointer data) {
  Sorting *sorting = data;
  gboolean swaps = FALSE;
  sorting->ok = sorting->ok && kd_effort_spend(sorting->effort, 1) &&
                kd_relate(sorting->effort, KD_SYMBOL_LESS, b, a, &swaps);
  return swaps;
}

static gboolean run_sorted(const KdCall *call, KdValue *result) {
  g_auto(KdValue) items = {0};
  if (!run_list(call, &items) || !kd_sequence_repeat(call->effort, &items, 1, result))
    return FALSE;
  Sorting sorting = {call->effort, TRUE};
  g_array_sort_with_data(result->list, compare_items, &sorting);
  return sorting.ok;
}

const KdFunction kd_function_slice = {"[:]", 4, 4, run_slice};

const KdFunction kd_sequence_functions[] = {
    {"all", 1, 1, run_any_or_all, .stop_at = KD_STOP_AT_FALSE},
    {"any", 1, 1, run_any_or_all, .stop_at = KD_STOP_AT_TRUE},
    {"len", 1, 1, run_len},
    {"list", 1, 1, run_list},
    {"max", 1, G_MAXUINT, run_max},
    {"min", 1, G_MAXUINT, run_min},
    {"range", 1, 3, run_range},
    {"sorted", 1, 1, run_sorted},
    {"str", 1, 1, run_str},
    {"sum", 1, 2, run_sum},
    {NULL},
};
