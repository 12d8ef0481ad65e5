#include "results/result.h"

#include <math.h>

KdResult *kd_result_new(const KdChoice *choices, guint n_choices) {
  KdResult *result = g_new0(KdResult, 1);
  result->n_choices = n_choices;
  result->choices = g_memdup2(choices, n_choices * sizeof *choices);
  result->timestamp = g_get_real_time();
  result->compile_ms = NAN;
  result->time_ms = (KdSummary){NAN, NAN, NAN};
  result->samples_ms = g_array_new(FALSE, FALSE, sizeof(double));
  result->figures = g_ptr_array_new_with_free_func((GDestroyNotify)kd_figure_free);
  result->power_trace = g_array_new(FALSE, FALSE, sizeof(double));
  result->throttled = g_array_new(FALSE, FALSE, sizeof(double));
  return result;
}

static gpointer copy_figure(gconstpointer figure, gpointer unused) {
  return kd_figure_copy(figure);
}

KdResult *kd_result_copy(const KdResult *result) {
  KdResult *copy = g_memdup2(result, sizeof *result);
  copy->choices = g_memdup2(result->choices, result->n_choices * sizeof *result->choices);
  copy->message = g_strdup(result->message);
  copy->compile_log = g_strdup(result->compile_log);
  copy->output = g_strdup(result->output);
  copy->samples_ms = g_array_copy(result->samples_ms);
  copy->figures = g_ptr_array_copy(result->figures, copy_figure, NULL);
  copy->power_trace = g_array_copy(result->power_trace);
  copy->throttled = g_array_copy(result->throttled);
  return copy;
}

void kd_result_free(KdResult *result) {
  if (!result)
    return;
  g_free(result->choices);
  g_free(result->message);
  g_free(result->compile_log);
  g_free(result->output);
  g_array_unref(result->samples_ms);
  g_ptr_array_unref(result->figures);
  g_array_unref(result->power_trace);
  g_array_unref(result->throttled);
  g_free(result);
}
