#include "expr/sequences.h"

#include <glib/gi18n.h>

KdListBuilder kd_list_builder_begin(KdEffort *effort, KdValue *result) {
  *result = kd_value_new_list();
  return (KdListBuilder){.effort = effort, .list = result};
}

gboolean kd_list_builder_add(KdListBuilder *builder, const KdValue *item) {
  builder->weight++;
  if (!kd_effort_weigh(builder->effort, item, &builder->weight) ||
      !kd_effort_allow_weight(builder->effort, builder->weight) ||
      !kd_effort_spend(builder->effort, KD_STEPS_TO_STORE_ITEM))
    return FALSE;
  KdValue copy = kd_value_copy(item);
  g_array_append_val(builder->list->list, copy);
  return TRUE;
}

gboolean kd_sequence_items(KdEffort *effort, const char *operation, const KdValue *sequence,
                           KdValue *result) {
  if (sequence->kind == KD_VALUE_LIST) {
    *result = kd_value_copy(sequence);
    return TRUE;
  }
  if (sequence->kind != KD_VALUE_STRING)
    return kd_effort_fail_types(effort, operation, sequence, NULL);
  KdListBuilder builder = kd_list_builder_begin(effort, result);
  g_autofree char *text = g_utf8_make_valid(sequence->string, -1);
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    g_auto(KdValue) character = {.kind = KD_VALUE_STRING,
                                 .string = g_ref_string_new_len(at, g_utf8_next_char(at) - at)};
    if (!kd_effort_spend(effort, KD_STEPS_TO_ALLOCATE) ||
        !kd_list_builder_add(&builder, &character))
      return FALSE;
  }
  return TRUE;
}

/* Makes `result` of `count` parts of one kind, `times` over. */
static gboolean concatenate(KdEffort *effort, const KdValue *parts, guint count, KdInt times,
                            KdValue *result) {
  gsize weight = 0;
  for (guint i = 0; i < count; i++)
    if (!kd_effort_weigh(effort, &parts[i], &weight))
      return FALSE;
  gsize rounds = weight ? (gsize)CLAMP(times, 0, KD_EXPR_MAX_WEIGHT + 1) : 0;
  if (!kd_effort_allow_weight(effort, (KdInt)weight * rounds))
    return FALSE;

  if (parts->kind == KD_VALUE_STRING) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize i = 0; i < rounds * count; i++)
      g_string_append(text, parts[i % count].string);
    *result = kd_value_new_string(text->str);
    return kd_effort_spend(effort, text->len);
  }
  KdListBuilder builder = kd_list_builder_begin(effort, result);
  for (gsize i = 0; i < rounds * count; i++)
    for (guint j = 0; j < parts[i % count].list->len; j++)
      if (!kd_list_builder_add(&builder, kd_value_item(&parts[i % count], j)))
        return FALSE;
  return TRUE;
}

gboolean kd_sequence_join(KdEffort *effort, const KdValue *a, const KdValue *b, KdValue *result) {
  return concatenate(effort, (KdValue[]){*a, *b}, 2, 1, result);
}

gboolean kd_sequence_repeat(KdEffort *effort, const KdValue *sequence, KdInt times,
                            KdValue *result) {
  return concatenate(effort, sequence, 1, times, result);
}

gboolean kd_sequence_index(KdEffort *effort, const KdValue *sequence, const KdValue *index,
                           KdValue *result) {
  g_auto(KdValue) items = {0};
  if (!kd_value_is_integer(index))
    return kd_effort_fail_types(effort, "[]", sequence, index);
  if (sequence->kind != KD_VALUE_LIST) {
    if (!kd_sequence_items(effort, "[]", sequence, &items))
      return FALSE;
    sequence = &items;
  }
  KdInt length = sequence->list->len;
  KdInt position = index->integer + (index->integer < 0 ? length : 0);
  if (position < 0 || position >= length) {
    g_autofree char *text = kd_value_to_text(index);
    return kd_effort_fail(effort, _("the index %s is out of range for a length of %u"), text,
                          sequence->list->len);
  }
  *result = kd_value_copy(kd_value_item(sequence, position));
  return TRUE;
}

static gboolean fail_zero_step(KdEffort *effort) {
  return kd_effort_fail(effort, _("the step is zero"));
}

/* A slice that runs backwards may stop at -1, just before the first item. */
static gint64 clamp_bound(const KdValue *bound, gint64 length, gboolean backwards, gint64 absent) {
  if (bound->kind == KD_VALUE_NONE)
    return absent;
  KdInt position = bound->integer + (bound->integer < 0 ? length : 0);
  return (gint64)CLAMP(position, -backwards, length - backwards);
}

static void join_characters(KdValue *characters) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < characters->list->len; i++)
    g_string_append(text, kd_value_item(characters, i)->string);
  kd_value_clear(characters);
  *characters = kd_value_new_string(text->str);
}

gboolean kd_sequence_slice(KdEffort *effort, const KdValue *sequence, const KdValue bounds[3],
                           KdValue *result) {
  for (guint i = 0; i < 3; i++)
    if (bounds[i].kind != KD_VALUE_NONE && !kd_value_is_integer(&bounds[i]))
      return kd_effort_fail_types(effort, "[:]", sequence, &bounds[i]);
  g_auto(KdValue) items = {0};
  if (!kd_sequence_items(effort, "[:]", sequence, &items))
    return FALSE;
  gint64 step =
      bounds[2].kind == KD_VALUE_NONE ? 1 : (gint64)CLAMP(bounds[2].integer, -G_MAXINT, G_MAXINT);
  if (!step)
    return fail_zero_step(effort);
  gint64 length = items.list->len;
  gboolean backwards = step < 0;
  gint64 at = clamp_bound(&bounds[0], length, backwards, backwards ? length - 1 : 0);
  gint64 stop = clamp_bound(&bounds[1], length, backwards, backwards ? -1 : length);

  KdListBuilder builder = kd_list_builder_begin(effort, result);
  for (; backwards ? at > stop : at < stop; at += step)
    if (!kd_list_builder_add(&builder, kd_value_item(&items, at)))
      return FALSE;
  if (sequence->kind == KD_VALUE_STRING)
    join_characters(result);
  return TRUE;
}

gboolean kd_sequence_range(KdEffort *effort, KdInt start, KdInt stop, KdInt step, KdValue *result) {
  if (!step)
    return fail_zero_step(effort);
  KdListBuilder builder = kd_list_builder_begin(effort, result);
  KdInt low = step > 0 ? start : stop, high = step > 0 ? stop : start;
  if (low >= high)
    return TRUE;
  /* Unsigned, because the span may need all 128 bits. */
  unsigned __int128 further = ((unsigned __int128)high - low - 1) / ABS(step);
  KdInt count = (KdInt)MIN(further, KD_EXPR_MAX_WEIGHT) + 1;
  if (!kd_effort_allow_weight(effort, count))
    return FALSE;
  for (KdValue item = KD_INT(start); kd_list_builder_add(&builder, &item); item.integer += step)
    if (--count == 0)
      return TRUE;
  return FALSE;
}
