#pragma once

#include "expr/effort.h"

/* Each reads the literal at `*at` and moves past it. */
gboolean kd_literal_read_number(KdEffort *effort, const char **at, KdValue *result);
gboolean kd_literal_read_string(KdEffort *effort, const char **at, KdValue *result);

/* Python's int() or float() of a string, as `kind` says. */
gboolean kd_literal_convert(KdEffort *effort, const char *text, KdValueKind kind, KdValue *result);
