#pragma once

#include "space/rules.h"

/* The part's members in an order that lets terms prune early. Free it. */
guint *kd_part_order_for_pruning(const KdPart *part);
