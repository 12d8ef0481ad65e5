#pragma once

/* What Python would have met, evaluating the conditions in order for every configuration. Private
 * to this folder. */

#include "space/walk.h"

typedef struct {
  const KdRules *rules;
  gint64 steps; /* for each search that the audit makes */
  GCancellable *cancellable;
} KdAudit;

/* For an empty space: the position of the term that excludes all that the terms before it allow. */
guint kd_audit_find_blame(const KdAudit *audit);

/* Fails if one of the first `n_terms` terms raises an error for a configuration that the terms
 * before it allow. Those before the last must allow some configuration. */
gboolean kd_audit_check_errors(const KdAudit *audit, guint n_terms, GError **error);
