#pragma once

/* What a header that selects the tuned parameters by device and problem size holds. */

#include "project/sizes.h"

/* A device's choice for one size or, if the size is unknown, for any. */
typedef struct {
  char *device;
  KdSize size;
  guint variant; /* its position among the variants */
  gint64 started;
  gboolean is_compromise;
  gboolean is_replayed;
} KdSelection;

typedef struct {
  char *kernel_name;
  GStrv names;         /* of the parameters */
  GPtrArray *variants; /* of lists of KdValue, one for each name; all differ */
  GArray *selections;  /* of KdSelection, the fallback first */
  GPtrArray *warnings; /* borrowed, or NULL */
} KdSelector;

static inline const KdValue *kd_selector_get_value(const KdSelector *selector, guint variant,
                                                   guint position) {
  return &g_array_index((GArray *)selector->variants->pdata[variant], KdValue, position);
}

/* Appends the header. Its names start with `prefix` or, for NULL, with the kernel's name. */
gboolean kd_selector_write(const KdSelector *selector, const char *prefix, GString *text,
                           GError **error);
