#pragma once

#include "project/files.h"
#include "project/plan.h"

/* The plan's job must still name its files by their labels, which do not change when the project
 * moves. Free the result. */
char *kd_fingerprint_compute(const KdPlan *plan, const KdFiles *files);
