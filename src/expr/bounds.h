#pragma once

#include "expr/clause.h"
#include "expr/tree.h"

/* kd_clause_predict() for a tree. */
KdVerdict kd_tree_predict(const KdNode *root, const KdInterval *slots);
