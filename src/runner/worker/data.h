#pragma once

/* A job's arguments, on the device and as they should be. */

#include "runner/backends/backend.h"
#include "runner/worker/compare.h"

typedef struct {
  const KdArgument *argument;
  gpointer scalar; /* a scalar's bytes */
  /* These are set for arrays, symbols and textures only. */
  gpointer buffer;
  gsize count;
  KdLayout layout;
  GBytes *pristine;
  GBytes *expected; /* made when first needed */
} KdSlot;

typedef struct KdData {
  const KdWorkspace *workspace;
  const KdBackend *backend;
  gpointer device;
  guint n_slots;
  KdSlot *slots;
  gpointer *values; /* as KdBackend's `bind` takes them */
  char *recorded;   /* the folder that KD_CHECK_RECORD writes to */
  char *refereed;   /* the folder with the reference kernel's outputs, or NULL */
  /* Data of the same sizes, whose first contents are shared rather than made again. Or NULL. */
  const struct KdData *lender;
} KdData;

/* Makes no arrays yet. */
KdData *kd_data_new(const KdWorkspace *workspace, const KdBackend *backend, gpointer device);
void kd_data_free(KdData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdData, kd_data_free)

/* Sets the variant's scalars, remakes the arrays whose size differs from the last variant's, and
 * gives every array its first contents and fresh guards. */
gboolean kd_data_reset(KdData *data, const KdVariant *variant, GError **error);

/* `slots` is an array of guint. */
gboolean kd_data_restore(KdData *data, const GArray *slots, GError **error);
/* The read-write arrays that no longer hold their first contents, as an array of guint. */
GArray *kd_data_find_changed(KdData *data, GError **error);
