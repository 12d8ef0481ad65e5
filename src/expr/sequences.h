#pragma once

#include "expr/effort.h"

/* Lists and strings, made within the limits. The caller clears `result` even after a failure. */

typedef struct {
  KdEffort *effort;
  KdValue *list;
  gsize weight;
} KdListBuilder;

/* Makes `result` an empty list, to which the builder adds copies. */
KdListBuilder kd_list_builder_begin(KdEffort *effort, KdValue *result);
gboolean kd_list_builder_add(KdListBuilder *builder, const KdValue *item);

/* A list itself, or the characters of a string. Anything else is an error of `operation`. */
gboolean kd_sequence_items(KdEffort *effort, const char *operation, const KdValue *sequence,
                           KdValue *result);

/* `a` and `b` are both lists or both strings. */
gboolean kd_sequence_join(KdEffort *effort, const KdValue *a, const KdValue *b, KdValue *result);
gboolean kd_sequence_repeat(KdEffort *effort, const KdValue *sequence, KdInt times,
                            KdValue *result);
gboolean kd_sequence_index(KdEffort *effort, const KdValue *sequence, const KdValue *index,
                           KdValue *result);
/* `bounds` are the start, stop and step, each of which may be None. */
gboolean kd_sequence_slice(KdEffort *effort, const KdValue *sequence, const KdValue bounds[3],
                           KdValue *result);
gboolean kd_sequence_range(KdEffort *effort, KdInt start, KdInt stop, KdInt step, KdValue *result);
