#include "space/group.h"

#include <math.h>

enum {
  /* Listing stops at a few seconds of work, or at rows that would weigh on a laptop. */
  MAX_STEPS_TO_LIST = 20 * 1000 * 1000,
  MAX_ROW_BYTES = 1 << 24,
  /* Listing is tried unless the estimate passes a limit by this factor, as estimates are rough. */
  ESTIMATE_MARGIN = 2,
  /* These put the estimate of a well-filled part within a few percent. */
  MAX_DIVES_TO_ESTIMATE = 1000,
  MAX_STEPS_TO_ESTIMATE = 1000 * 1000,
  /* Blind draws are uniform, so sampling tries them before dives, which are not. */
  MAX_DRAWS_TO_SAMPLE = 100,
  MAX_DIVES_TO_SAMPLE = 1000,
};

/* Sets the count and the example by dives, and returns an estimate of the steps to list all. */
static double estimate(KdGroup *group, GCancellable *cancellable) {
  g_autoptr(KdWalk) walk = kd_walk_new(group->part, &(KdWalkOptions){.cancellable = cancellable});
  g_autoptr(GRand) rand = g_rand_new_with_seed(0);
  double weights = 0, steps = 0;
  int dives = 0;
  do {
    double weight = kd_walk_dive(walk, rand, &steps);
    if (weight > 0)
      kd_walk_get(walk, group->example);
    weights += weight;
  } while (++dives < MAX_DIVES_TO_ESTIMATE &&
           kd_walk_get_steps_taken(walk) < MAX_STEPS_TO_ESTIMATE);
  group->count = ceil(weights / dives);
  return steps / dives;
}

/* Appends combinations, leaving the last as the example. FALSE if a limit came before the end. */
static gboolean list(KdGroup *group, KdRows *rows, guint max_rows, GCancellable *cancellable) {
  g_autoptr(KdWalk) walk = kd_walk_new(
      group->part, &(KdWalkOptions){.steps = MAX_STEPS_TO_LIST, .cancellable = cancellable});
  while (kd_walk_next(walk)) {
    if (kd_rows_count(rows) == max_rows)
      return FALSE;
    kd_walk_get(walk, group->example);
    kd_rows_append(rows, group->example);
  }
  if (kd_walk_gave_up(walk))
    return FALSE;
  group->steps = kd_walk_get_steps_taken(walk);
  return TRUE;
}

KdGroup *kd_group_new(const KdPart *part, GCancellable *cancellable) {
  KdGroup *group = g_new0(KdGroup, 1);
  group->part = part;
  group->example = g_new0(KdChoice, part->rules->parameters->len);
  g_autoptr(KdRows) rows = kd_rows_new(part);
  guint max_rows = MAX_ROW_BYTES / kd_rows_get_width(rows);

  gboolean is_large = kd_rules_count_combinations(part->rules, part->members) > MAX_STEPS_TO_LIST;
  if (is_large) {
    double steps = estimate(group, cancellable);
    if (group->count > 0 &&
        (steps > ESTIMATE_MARGIN * MAX_STEPS_TO_LIST || group->count > ESTIMATE_MARGIN * max_rows))
      return group;
  }
  if (list(group, rows, max_rows, cancellable)) {
    kd_rows_sort(rows);
    group->count = kd_rows_count(rows);
    group->rows = g_steal_pointer(&rows);
    g_clear_pointer(&group->example, g_free);
    return group;
  }
  if (!is_large)
    estimate(group, cancellable);
  group->count = MAX(group->count, kd_rows_count(rows));
  return group;
}

KdGroup *kd_group_new_from_list(const KdPart *part, const KdChoice *list, gsize count) {
  KdGroup *group = g_new0(KdGroup, 1);
  group->part = part;
  group->rows = kd_rows_new(part);
  for (gsize i = 0; i < count; i++)
    kd_rows_append(group->rows, list + i * part->rules->parameters->len);
  kd_rows_sort(group->rows);
  kd_rows_drop_repeats(group->rows);
  group->count = kd_rows_count(group->rows);
  return group;
}

void kd_group_free(KdGroup *group) {
  g_clear_pointer(&group->rows, kd_rows_free);
  g_free(group->example);
  g_free(group);
}

/* The rows that agree with `choices` on the first `kept` members. */
static KdRowRange find_rows(const KdGroup *group, guint kept, const KdChoice *choices) {
  KdRowRange range = {0, kd_rows_count(group->rows)};
  for (guint i = 0; i < kept; i++)
    range = kd_rows_narrow(group->rows, range, i, choices[kd_part_member(group->part, i)]);
  return range;
}

static KdWalk *start_walk(const KdGroup *group, gboolean declared_order) {
  return kd_walk_new(group->part,
                     &(KdWalkOptions){.steps = KD_STEPS_TO_SEEK, .declared_order = declared_order});
}

gboolean kd_group_contains(const KdGroup *group, const KdChoice *choices) {
  if (group->rows) {
    KdRowRange range = find_rows(group, group->part->members->len, choices);
    return range.begin < range.end;
  }
  g_autoptr(KdWalk) walk = start_walk(group, TRUE);
  return kd_walk_accepts(walk, choices);
}

static gboolean draw_blindly(const KdPart *part, KdWalk *walk, GRand *rand, KdChoice *choices) {
  for (int draw = 0; draw < MAX_DRAWS_TO_SAMPLE; draw++) {
    for (guint i = 0; i < part->members->len; i++) {
      guint parameter = kd_part_member(part, i);
      choices[parameter] = g_rand_int_range(rand, 0, kd_rules_count_values(part->rules, parameter));
    }
    if (kd_walk_accepts(walk, choices))
      return TRUE;
  }
  return FALSE;
}

static void copy_example(const KdGroup *group, KdChoice *choices) {
  for (guint i = 0; i < group->part->members->len; i++)
    choices[kd_part_member(group->part, i)] = group->example[kd_part_member(group->part, i)];
}

void kd_group_sample(const KdGroup *group, GRand *rand, KdChoice *choices) {
  if (group->rows) {
    kd_rows_get(group->rows, g_rand_int_range(rand, 0, kd_rows_count(group->rows)), choices);
    return;
  }
  g_autoptr(KdWalk) walk = start_walk(group, FALSE);
  if (draw_blindly(group->part, walk, rand, choices))
    return;
  for (int i = 0; i < MAX_DIVES_TO_SAMPLE && kd_walk_get_steps_taken(walk) < KD_STEPS_TO_SEEK; i++)
    if (kd_walk_dive(walk, rand, NULL) > 0) {
      kd_walk_get(walk, choices);
      return;
    }
  copy_example(group, choices);
}

/* Whether `row`, or the example in a group without rows, has all the choices that are made. */
static gboolean agrees(const KdGroup *group, guint row, const KdChoice *choices) {
  for (guint i = 0; i < group->part->members->len; i++) {
    guint parameter = kd_part_member(group->part, i);
    if (choices[parameter] != KD_NO_CHOICE &&
        choices[parameter] !=
            (group->rows ? kd_rows_get_choice(group->rows, row, i) : group->example[parameter]))
      return FALSE;
  }
  return TRUE;
}

/* Keeps those of the first `kept` members that have a choice at that choice. */
static void pin(const KdGroup *group, KdWalk *walk, guint kept, const KdChoice *choices) {
  for (guint i = 0; i < kept; i++) {
    guint parameter = kd_part_member(group->part, i);
    if (choices[parameter] != KD_NO_CHOICE)
      kd_walk_restrict(walk, parameter, choices[parameter], choices[parameter] + 1);
  }
}

static gboolean complete_by_walking(const KdGroup *group, KdChoice *choices) {
  g_autoptr(KdWalk) walk = start_walk(group, TRUE);
  pin(group, walk, group->part->members->len, choices);
  if (kd_walk_find(walk))
    kd_walk_get(walk, choices);
  else if (agrees(group, 0, choices))
    copy_example(group, choices);
  else
    return FALSE;
  return TRUE;
}

gboolean kd_group_complete(const KdGroup *group, KdChoice *choices) {
  if (!group->rows)
    return complete_by_walking(group, choices);
  for (guint row = 0; row < kd_rows_count(group->rows); row++)
    if (agrees(group, row, choices)) {
      kd_rows_get(group->rows, row, choices);
      return TRUE;
    }
  return FALSE;
}

gboolean kd_group_seek(const KdGroup *group, guint kept, KdChoice least, KdChoice *choices) {
  if (group->rows) {
    KdRowRange range = find_rows(group, kept, choices);
    guint row = kd_rows_narrow(group->rows, range, kept, least).begin;
    if (row < range.end)
      kd_rows_get(group->rows, row, choices);
    return row < range.end;
  }
  g_autoptr(KdWalk) walk = start_walk(group, TRUE);
  pin(group, walk, kept, choices);
  kd_walk_restrict(walk, kd_part_member(group->part, kept), least, KD_NO_CHOICE);
  if (!kd_walk_next(walk))
    return FALSE;
  kd_walk_get(walk, choices);
  return TRUE;
}
