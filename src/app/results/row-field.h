#pragma once

#include "results/table.h"

/* Something that every row of a table has, to show or to sort by. */
typedef struct {
  enum {
    KD_ROW_NUMBER, /* the row's place in the order evaluated */
    KD_ROW_STATUS,
    KD_ROW_REASON,
    KD_ROW_PARAMETER,
    KD_ROW_COLUMN,
  } kind;
  guint index; /* of the parameter or the numeric column */
} KdRowField;

/* Borrowed from the table, or static. */
const char *kd_row_field_get_title(KdRowField field, const KdTable *table);
/* Empty if the row has no value. Free it. */
char *kd_row_field_get_text(KdRowField field, const KdTable *table, guint row);

/* Rows without a value come last in either direction, and equal rows in the order evaluated. */
typedef struct {
  KdRowField field;
  gboolean descending;
} KdSorting;

/* `rows` is an array of guint. */
void kd_sorting_apply(KdSorting order, const KdTable *table, GArray *rows);
/* Where `row` belongs among the sorted `rows`. */
guint kd_sorting_find_place(KdSorting order, const KdTable *table, const GArray *rows, guint row);
