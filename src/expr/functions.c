#include "expr/functions.h"

#include "base/text.h"

static const KdFunction *const tables[] = {kd_number_functions, kd_sequence_functions};

const KdFunction *kd_function_find(const char *name) {
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    for (const KdFunction *function = tables[i]; function->name; function++)
      if (g_str_equal(function->name, name))
        return function;
  return NULL;
}

const char *kd_function_nearest(const char *name) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    for (const KdFunction *function = tables[i]; function->name; function++)
      g_ptr_array_add(names, (gpointer)function->name);
  return kd_text_nearest(name, (const char *const *)names->pdata);
}

gboolean kd_call_require(const KdCall *call, gboolean (*accepts)(const KdValue *)) {
  for (guint i = 0; i < call->count; i++)
    if (!accepts(&call->arguments[i]))
      return kd_effort_fail_types(call->effort, call->function->name, &call->arguments[i], NULL);
  return TRUE;
}
