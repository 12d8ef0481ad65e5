#pragma once

#include "project/files.h"
#include "project/formula.h"
#include "protocol/job.h"

/* What reading arguments and their references needs. */
typedef struct {
  KdScope *scope;
  KdFiles *files;
  KdLanguage language;
  gboolean random_is_normal; /* as in Kernel Tuner's dialect */
} KdFillContext;

/* What is read for each argument, beside its KdArgument. */
typedef struct {
  KdFormula *formula;  /* a scalar's value or an array's size; NULL after an error */
  guint64 trial_count; /* an array's size in the baseline configuration, or 0 if unknown */
  guint position;
} KdArgumentShape;

/* Reads FillType and the keys that go with it. A raw file's `source` is its label. */
KdFill *kd_fill_read(KdNode node, KdElement element, const KdArgumentShape *shape,
                     const KdFillContext *context);
