#pragma once

#include "space/space.h"

/* Room for the configurations of any test. */
enum { MAX_CHOICES = 64 };

static inline void add_parameter(GPtrArray *parameters, const char *name, const char *values) {
  g_autofree char *text = g_strdup_printf("list(%s)", values);
  g_auto(KdValue) list = {0};
  g_autoptr(GError) error = NULL;
  kd_expr_eval_constant(text, &list, &error);
  g_assert_no_error(error);
  KdParameter *parameter = kd_parameter_new(name);
  for (guint i = 0; i < list.list->len; i++)
    kd_parameter_add(parameter, &g_array_index(list.list, KdValue, i));
  g_ptr_array_add(parameters, parameter);
}

/* "a b=range(3); c=['x', 'y']" gives a and b the same values. */
static inline GPtrArray *make_parameters(const char *text) {
  GPtrArray *parameters = kd_parameters_new();
  g_auto(GStrv) entries = g_strsplit(text, "; ", -1);
  for (guint i = 0; entries[i]; i++) {
    g_auto(GStrv) sides = g_strsplit(entries[i], "=", 2);
    g_auto(GStrv) names = g_strsplit(sides[0], " ", -1);
    for (guint j = 0; names[j]; j++)
      add_parameter(parameters, names[j], sides[1]);
  }
  return parameters;
}

/* "a < b; c != 'x'" */
static inline GPtrArray *make_conditions(const GPtrArray *parameters, const char *text) {
  GPtrArray *conditions = g_ptr_array_new_with_free_func((GDestroyNotify)kd_expr_free);
  g_auto(GStrv) names = kd_parameters_get_names(parameters);
  g_auto(GStrv) entries = g_strsplit(text, "; ", -1);
  for (guint i = 0; entries[i]; i++) {
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(conditions, kd_expr_parse(entries[i], (const char *const *)names, &error));
    g_assert_no_error(error);
  }
  return conditions;
}

static inline KdSpace *make_space_of(GPtrArray *parameters, const char *conditions_text) {
  g_autoptr(GPtrArray) conditions = make_conditions(parameters, conditions_text);
  g_autoptr(GError) error = NULL;
  KdSpace *space = kd_space_new(parameters, conditions, NULL, &error);
  g_assert_no_error(error);
  return space;
}

static inline KdSpace *make_space(const char *parameters_text, const char *conditions_text) {
  g_autoptr(GPtrArray) parameters = make_parameters(parameters_text);
  return make_space_of(parameters, conditions_text);
}

static inline void assert_configuration(const KdSpace *space, const KdChoice *choices,
                                        const char *expected) {
  g_autofree char *text = kd_configuration_to_text(kd_space_get_parameters(space), choices);
  g_assert_cmpstr(text, ==, expected);
}

/* 10^15 combinations, and the sum that ties them together. */
#define FIFTEEN_DIGITS "a b c d e f g h i j k l m n o=range(10)"
#define DIGIT_SUM "a+b+c+d+e+f+g+h+i+j+k+l+m+n+o"
