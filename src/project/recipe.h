#pragma once

#include "project/arguments.h"
#include "project/launch.h"
#include "project/plan.h"

/* What a plan keeps in order to make variants. */
struct KdRecipe {
  GPtrArray *formulas; /* owns those that `launch` and `shapes` point to */
  KdLaunch launch;
  GArray *shapes;     /* of KdArgumentShape */
  GPtrArray *options; /* of strings */
};
