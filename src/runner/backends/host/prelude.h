#pragma once

/* Precompiles the system headers that a C or C++ kernel starts with. */

#include "runner/backends/host/command.h"

/* The text for the compiler: `head`, then the variant's defines and the kernel's `text`. Where that
 * is quicker, it takes its start from a precompiled header. Free it. */
char *kd_prelude_prepare(const KdHostRecipe *recipe, const char *head, const char *text);
