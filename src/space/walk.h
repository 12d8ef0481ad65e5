#pragma once

/* Backtracking through the combinations of one part that meet its terms. A term that raises an
 * error counts as false here; audit.h decides whether the user must hear of it. Private to this
 * folder. */

#include <gio/gio.h>

#include "space/rules.h"

typedef struct KdWalk KdWalk;

typedef struct {
  gint64 steps;              /* values to try before giving up */
  gboolean declared_order;   /* find combinations in nested-loop order, which prunes less */
  gboolean last_must_raise;  /* seek combinations for which the part's last term raises */
  GCancellable *cancellable; /* cancelling makes the walk give up */
} KdWalkOptions;

KdWalk *kd_walk_new(const KdPart *part, const KdWalkOptions *options);
void kd_walk_free(KdWalk *walk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdWalk, kd_walk_free)

/* Before the first step: keeps a member's choices within [from, to). */
void kd_walk_restrict(KdWalk *walk, guint parameter, KdChoice from, KdChoice to);

/* Moves to the next combination. FALSE at the end, and on giving up. */
gboolean kd_walk_next(KdWalk *walk);
gboolean kd_walk_gave_up(const KdWalk *walk);
gint64 kd_walk_get_steps_taken(const KdWalk *walk);

/* Descends once, choosing at random among the values that pass. The mean result of many dives
 * estimates the number of combinations (Knuth, 1975), and 0 is a dead end. Adds a like estimate of
 * a whole walk's steps to `steps`, if given. A walk that has dived cannot step on. */
double kd_walk_dive(KdWalk *walk, GRand *rand, double *steps);

/* Finds any one combination: by stepping, and if that gives up, by diving. */
gboolean kd_walk_find(KdWalk *walk);

/* Whether the members' entries in `choices` are a combination. */
gboolean kd_walk_accepts(KdWalk *walk, const KdChoice *choices);

/* Writes the combination last found to the members' entries in `choices`. */
void kd_walk_get(const KdWalk *walk, KdChoice *choices);
