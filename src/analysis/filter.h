#pragma once

#include "analysis/field.h"

/* The rows whose number by kd_row_field_read() lies from `low` to `high`. */
typedef struct {
  KdRowField field;
  double low, high;
} KdRange;

/* A row passes if it meets the expression and lies within every range. */
typedef struct {
  char *expression; /* or NULL */
  GArray *ranges;   /* of KdRange, at most one for each field */
} KdFilter;

KdFilter *kd_filter_new(void);
KdFilter *kd_filter_copy(const KdFilter *filter);
void kd_filter_free(KdFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdFilter, kd_filter_free)

gboolean kd_filter_is_empty(const KdFilter *filter);
/* NULL if the field has none. */
const KdRange *kd_filter_find_range(const KdFilter *filter, KdRowField field);
void kd_filter_set_range(KdFilter *filter, KdRange range);
void kd_filter_remove_range(KdFilter *filter, KdRowField field);

/* What an expression may use: the parameters, the columns with "_" for each character that a name
 * cannot have, "status", and "time", "energy" and "power" where measured. Free it. */
GStrv kd_filter_get_names(const KdTable *table);
/* A flag for each row. A row for which the expression fails does not pass; an expression that
 * fails for all, or cannot be parsed, is a KD_ERROR_INPUT. */
GByteArray *kd_filter_apply(const KdFilter *filter, const KdTable *table, GError **error);
