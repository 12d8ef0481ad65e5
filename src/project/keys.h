#pragma once

#include "project/reader.h"

/* Each notes keys that look misspelt and known keys that are given twice: the first in the
 * ConfigurationSpace, the second in the whole project. */
void kd_keys_check_space(KdNode space);
void kd_keys_check_project(KdNode root);
