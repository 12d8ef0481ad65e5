#pragma once

#include "results/table.h"

/* Something that every row of a table has, to show, sort, filter or plot. */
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

#define KD_TIME_FIELD ((KdRowField){KD_ROW_COLUMN, KD_COLUMN_TIME})

static inline gboolean kd_row_field_equal(KdRowField a, KdRowField b) {
  return a.kind == b.kind && a.index == b.index;
}

/* One number for each row, or NAN. A parameter gives its level: the place of its value in rising
 * order, numbers before text. A reason has no number. Free it. */
double *kd_row_field_read(KdRowField field, const KdTable *table);
/* The text of each level of a parameter; NULL for any other field. Free it. */
GStrv kd_row_field_get_levels(KdRowField field, const KdTable *table);
/* A parameter's value, borrowed from the table. */
const KdValue *kd_row_field_get_value(KdRowField field, const KdTable *table, guint row);
