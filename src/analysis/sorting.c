#include "analysis/sorting.h"

#include <math.h>

/* Numbers come before text. A NAN with no text is no value. */
typedef struct {
  double number;
  const char *text;
  guint row;
} Key;

static Key get_key(KdRowField field, const KdTable *table, guint row) {
  switch (field.kind) {
  case KD_ROW_NUMBER:
    return (Key){row, NULL, row};
  case KD_ROW_STATUS:
    return (Key){kd_table_get_status(table, row), NULL, row};
  case KD_ROW_REASON:
    return (Key){NAN, kd_table_get_message(table, row), row};
  case KD_ROW_PARAMETER: {
    const KdValue *value = kd_row_field_get_value(field, table, row);
    return (Key){kd_value_to_double(value), value->kind == KD_VALUE_STRING ? value->string : NULL,
                 row};
  }
  default:
    return (Key){kd_table_get_column(table, field.index)[row], NULL, row};
  }
}

static int compare_keys(gconstpointer left, gconstpointer right, gpointer data) {
  const Key *a = left, *b = right;
  const KdSorting *order = data;
  int missing = (isnan(a->number) && !a->text) - (isnan(b->number) && !b->text);
  if (missing)
    return missing;
  int sign = a->text || b->text ? g_strcmp0(a->text, b->text)
                                : (a->number > b->number) - (a->number < b->number);
  if (sign)
    return order->descending ? -sign : sign;
  return (a->row > b->row) - (a->row < b->row);
}

void kd_sorting_apply(KdSorting order, const KdTable *table, GArray *rows) {
  g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(Key), rows->len);
  for (guint i = 0; i < rows->len; i++) {
    Key key = get_key(order.field, table, g_array_index(rows, guint, i));
    g_array_append_val(keys, key);
  }
  g_array_sort_with_data(keys, compare_keys, &order);
  for (guint i = 0; i < rows->len; i++)
    g_array_index(rows, guint, i) = g_array_index(keys, Key, i).row;
}

guint kd_sorting_find_place(KdSorting order, const KdTable *table, const GArray *rows, guint row) {
  Key key = get_key(order.field, table, row);
  guint low = 0, high = rows->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    Key other = get_key(order.field, table, g_array_index(rows, guint, middle));
    if (compare_keys(&other, &key, &order) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int compare_numbers(gconstpointer left, gconstpointer right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

void kd_sort_numbers(GArray *numbers) {
  g_array_sort(numbers, compare_numbers);
}
