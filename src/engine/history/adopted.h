#pragma once

/* A recording whose results a run takes in place of measuring. */

#include <gio/gio.h>

#include "results/result.h"

typedef struct KdAdopted KdAdopted;

/* It keeps the results that are configurations of `parameters`, and fails if the names differ. */
KdAdopted *kd_adopted_load(const char *path, const GPtrArray *parameters, GCancellable *cancellable,
                           GError **error);
void kd_adopted_free(KdAdopted *adopted);
/* A new result, marked as reused, or NULL. */
KdResult *kd_adopted_find(const KdAdopted *adopted, const KdChoice *choices);
/* Of KdResult, each borrowed until it is dropped. Free the list. */
GList *kd_adopted_list(const KdAdopted *adopted);
/* FALSE if it has no such result. */
gboolean kd_adopted_drop(KdAdopted *adopted, const KdChoice *choices);
