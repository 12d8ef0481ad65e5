#pragma once

#include "objective/objective.h"
#include "project/launch.h"

/* Reads Metrics and Objective. `launch` gives ProblemSize, and is not read after an error. */
KdGoal *kd_goal_read(KdNode root, const KdLaunch *launch, const KdSpaceReading *space);
