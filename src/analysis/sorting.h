#pragma once

#include "analysis/field.h"

/* Rows without a value come last in either direction, and equal rows in the order evaluated. */
typedef struct {
  KdRowField field;
  gboolean descending;
} KdSorting;

/* `rows` is an array of guint. */
void kd_sorting_apply(KdSorting order, const KdTable *table, GArray *rows);
/* Where `row` belongs among the sorted `rows`. */
guint kd_sorting_find_place(KdSorting order, const KdTable *table, const GArray *rows, guint row);

/* Puts an array of double, none of them NAN, in rising order. */
void kd_sort_numbers(GArray *numbers);
