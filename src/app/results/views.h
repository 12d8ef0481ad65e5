#pragma once

#include "app/results/view.h"

/* One page of the pane's switcher. */
typedef struct {
  const char *name;
  const char *title;       /* not translated yet */
  GType (*get_type)(void); /* of a KdView */
} KdViewEntry;

/* Ends with a NULL name. */
extern const KdViewEntry kd_views[];
