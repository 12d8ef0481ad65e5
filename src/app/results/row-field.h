#pragma once

/* How the fields of a table are named and written for people. */

#include "analysis/field.h"
#include "app/charts/ticks.h"

/* Borrowed from the table, or static. */
const char *kd_row_field_get_title(KdRowField field, const KdTable *table);
/* For where it stands alone. */
const char *kd_row_field_get_long_title(KdRowField field, const KdTable *table);
KdUnit kd_row_field_get_unit(KdRowField field, const KdTable *table);
/* FALSE for a column that only qualifies another, such as the ends of an interval. */
gboolean kd_row_field_is_listed(KdRowField field, const KdTable *table);
/* Empty if the row has no value. Power from a short window starts with "≈". Free it. */
char *kd_row_field_get_text(KdRowField field, const KdTable *table, guint row);

gboolean kd_row_has_short_window(const KdTable *table, guint row);
guint kd_row_count_throttled(const KdTable *table, guint row);
