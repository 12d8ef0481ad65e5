#include "results/series.h"

#include <glib/gi18n.h>

#include "base/error.h"

/* Metrics can use the size, so every run has it in its goal. */
KdSize kd_goal_get_size(const KdGoal *goal) {
  for (guint i = 0; i < goal->constants->len; i++) {
    const KdConstant *constant = goal->constants->pdata[i];
    if (g_str_equal(constant->name, "ProblemSize"))
      return kd_size_from_expression(constant->expression);
  }
  return (KdSize){0};
}

static gint64 get_first_id(const KdRun *run) {
  return run->first_of_series ? run->first_of_series : run->id;
}

KdSeries *kd_series_new(void) {
  KdSeries series = {g_ptr_array_new_with_free_func((GDestroyNotify)kd_run_free),
                     g_ptr_array_new_with_free_func((GDestroyNotify)kd_table_free)};
  return g_memdup2(&series, sizeof series);
}

void kd_series_add(KdSeries *series, KdRun *run, KdTable *table) {
  g_ptr_array_add(series->runs, run);
  g_ptr_array_add(series->tables, table);
}

/* Choices are compared between the runs, so a damaged file must not mix their parameters. */
static gboolean have_same_shape(const GPtrArray *a, const GPtrArray *b) {
  for (guint i = 0; i < MIN(a->len, b->len); i++)
    if (kd_parameters_get(a, i)->values->len != kd_parameters_get(b, i)->values->len ||
        g_strcmp0(kd_parameters_get(a, i)->name, kd_parameters_get(b, i)->name) != 0)
      return FALSE;
  return a->len == b->len;
}

KdSeries *kd_series_load(KdStore *store, const KdRun *member, GError **error) {
  g_autoptr(GPtrArray) runs = kd_store_list_runs(store, error);
  if (!runs)
    return NULL;
  g_autoptr(KdSeries) series = kd_series_new();
  for (guint i = 0; i < runs->len; i++) {
    const KdRun *run = runs->pdata[i];
    if (get_first_id(run) != get_first_id(member) ||
        !have_same_shape(run->parameters, member->parameters))
      continue;
    KdTable *table = kd_store_load_table(store, run, error);
    if (!table)
      return NULL;
    kd_series_add(series, kd_run_copy(run), table);
  }
  if (series->runs->len > 0)
    return g_steal_pointer(&series);
  g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("This run is no longer in the results file."));
  return NULL;
}

void kd_series_free(KdSeries *series) {
  g_ptr_array_unref(series->runs);
  g_ptr_array_unref(series->tables);
  g_free(series);
}

gboolean kd_series_has_several_sizes(const KdSeries *series) {
  return series->runs->len > 0 && kd_series_get_run(series, 0)->n_sizes > 1;
}

char *kd_series_list_sizes(const KdSeries *series) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < series->runs->len; i++) {
    g_autofree char *name = kd_size_to_text(kd_run_get_size(kd_series_get_run(series, i)));
    g_string_append_printf(list, "%s%s", i ? ", " : "", name);
  }
  return g_string_free(list, FALSE);
}

KdRun *kd_series_find_run(const KdSeries *series, KdSize size, GError **error) {
  for (guint i = 0; i < series->runs->len; i++)
    if (kd_size_equal(kd_run_get_size(kd_series_get_run(series, i)), size))
      return kd_series_get_run(series, i);
  g_autofree char *name = kd_size_to_text(size);
  g_autofree char *list = kd_series_list_sizes(series);
  if (*list)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("The latest tuning has no results at size %s, only at %s."), name, list);
  else
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("The latest tuning has no problem size."));
  return NULL;
}
