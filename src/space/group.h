#pragma once

/* The valid combinations of one part: listed if they fit, and otherwise found on demand. Private to
 * this folder. Every `choices` has an entry per parameter, and only the members' are used. */

#include "space/rows.h"
#include "space/walk.h"

/* Steps for a search that must answer without a noticeable wait. */
enum { KD_STEPS_TO_SEEK = 200 * 1000 };

typedef struct {
  const KdPart *part;
  KdRows *rows;      /* sorted, or NULL if there are too many */
  double count;      /* without rows an estimate, and 0 if no combination was found */
  KdChoice *example; /* without rows, a valid combination */
  gint64 steps;      /* spent on listing the rows */
} KdGroup;

/* If cancelled, the group is fit only to be freed. */
KdGroup *kd_group_new(const KdPart *part, GCancellable *cancellable);
/* `list` holds `count` whole configurations, at least one, and may repeat them. */
KdGroup *kd_group_new_from_list(const KdPart *part, const KdChoice *list, gsize count);
void kd_group_free(KdGroup *group);

/* The rest need a group that is not empty. Those that can fail then leave `choices` alone. */
gboolean kd_group_contains(const KdGroup *group, const KdChoice *choices);
void kd_group_sample(const KdGroup *group, GRand *rand, KdChoice *choices);
/* Fills in the members that have KD_NO_CHOICE with the first choices that are valid. */
gboolean kd_group_complete(const KdGroup *group, KdChoice *choices);
/* Moves to the first combination that keeps the first `kept` members as they are, and gives the
 * next member a choice of at least `least`. */
gboolean kd_group_seek(const KdGroup *group, guint kept, KdChoice least, KdChoice *choices);
