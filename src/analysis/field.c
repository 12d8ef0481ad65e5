#include "analysis/field.h"

#include <math.h>

static int compare_choices(gconstpointer left, gconstpointer right, gpointer parameter) {
  const KdValue *a = kd_parameter_value(parameter, *(const KdChoice *)left);
  const KdValue *b = kd_parameter_value(parameter, *(const KdChoice *)right);
  if (!kd_value_is_number(a) || !kd_value_is_number(b))
    return g_strcmp0(a->kind == KD_VALUE_STRING ? a->string : NULL,
                     b->kind == KD_VALUE_STRING ? b->string : NULL);
  KdOrder order = kd_value_order_numbers(a, b);
  return order == KD_ORDER_NONE ? 0 : order;
}

static GArray *sort_choices(const KdParameter *parameter) {
  GArray *choices = g_array_new(FALSE, FALSE, sizeof(KdChoice));
  for (KdChoice choice = 0; choice < parameter->values->len; choice++)
    g_array_append_val(choices, choice);
  g_array_sort_with_data(choices, compare_choices, (gpointer)parameter);
  return choices;
}

static void read_levels(const KdTable *table, guint index, double *numbers) {
  g_autoptr(GArray) sorted = sort_choices(kd_parameters_get(kd_table_get_parameters(table), index));
  g_autofree guint *levels = g_new0(guint, sorted->len);
  for (guint level = 0; level < sorted->len; level++)
    levels[g_array_index(sorted, KdChoice, level)] = level;
  for (guint row = 0, count = kd_table_get_n_rows(table); row < count; row++)
    numbers[row] = levels[kd_table_get_choices(table, row)[index]];
}

double *kd_row_field_read(KdRowField field, const KdTable *table) {
  guint count = kd_table_get_n_rows(table);
  if (field.kind == KD_ROW_COLUMN)
    return g_memdup2(kd_table_get_column(table, field.index), count * sizeof(double));
  double *numbers = g_new(double, count);
  if (field.kind == KD_ROW_PARAMETER) {
    read_levels(table, field.index, numbers);
    return numbers;
  }
  for (guint row = 0; row < count; row++) {
    if (field.kind == KD_ROW_STATUS)
      numbers[row] = kd_table_get_status(table, row);
    else
      numbers[row] = field.kind == KD_ROW_NUMBER ? row + 1.0 : NAN;
  }
  return numbers;
}

GStrv kd_row_field_get_levels(KdRowField field, const KdTable *table) {
  if (field.kind != KD_ROW_PARAMETER)
    return NULL;
  const KdParameter *parameter = kd_parameters_get(kd_table_get_parameters(table), field.index);
  g_autoptr(GArray) sorted = sort_choices(parameter);
  GStrv texts = g_new0(char *, sorted->len + 1);
  for (guint level = 0; level < sorted->len; level++)
    texts[level] =
        kd_value_to_text(kd_parameter_value(parameter, g_array_index(sorted, KdChoice, level)));
  return texts;
}

const KdValue *kd_row_field_get_value(KdRowField field, const KdTable *table, guint row) {
  return kd_parameter_value(kd_parameters_get(kd_table_get_parameters(table), field.index),
                            kd_table_get_choices(table, row)[field.index]);
}
