#include "app/results/row-field.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text.h"

static const KdParameter *get_parameter(KdRowField field, const KdTable *table) {
  return kd_table_get_parameters(table)->pdata[field.index];
}

static const KdValue *get_value(KdRowField field, const KdTable *table, guint row) {
  return kd_parameter_value(get_parameter(field, table),
                            kd_table_get_choices(table, row)[field.index]);
}

const char *kd_row_field_get_title(KdRowField field, const KdTable *table) {
  static const char *const columns[KD_COLUMN_FIGURES] = {N_("Time"), N_("Time, Low"),
                                                         N_("Time, High"), N_("Compile Time")};
  switch (field.kind) {
  case KD_ROW_NUMBER:
    /* Translators: the title of a column of row numbers. */
    return _("#");
  case KD_ROW_STATUS:
    return _("Status");
  case KD_ROW_REASON:
    return _("Reason");
  case KD_ROW_PARAMETER:
    return get_parameter(field, table)->name;
  default:
    return field.index < KD_COLUMN_FIGURES ? _(columns[field.index])
                                           : kd_table_get_column_name(table, field.index);
  }
}

static char *format_number(guint column, double number) {
  if (isnan(number))
    return g_strdup("");
  if (column < KD_COLUMN_FIGURES)
    return kd_text_from_ms(number);
  return g_strdup_printf(number == floor(number) ? "%.15g" : "%.4g", number);
}

char *kd_row_field_get_text(KdRowField field, const KdTable *table, guint row) {
  switch (field.kind) {
  case KD_ROW_NUMBER:
    return g_strdup_printf("%u", row + 1);
  case KD_ROW_STATUS:
    return g_strdup(kd_status_get_label(kd_table_get_status(table, row)));
  case KD_ROW_REASON:
    return g_utf8_make_valid(kd_table_get_message(table, row) ?: "", -1);
  case KD_ROW_PARAMETER:
    return kd_value_to_text(get_value(field, table, row));
  default:
    return format_number(field.index, kd_table_get_column(table, field.index)[row]);
  }
}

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
    const KdValue *value = get_value(field, table, row);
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
