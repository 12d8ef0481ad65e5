#pragma once

#include "expr/effort.h"

/* The item after which a function reads no more, so that a generator stops there too. */
typedef enum { KD_STOP_NEVER, KD_STOP_AT_TRUE, KD_STOP_AT_FALSE } KdStopAt;

static inline gboolean kd_stops_at(KdStopAt stop_at, const KdValue *item) {
  return stop_at != KD_STOP_NEVER && kd_value_is_true(item) == (stop_at == KD_STOP_AT_TRUE);
}

typedef struct KdFunction KdFunction;

typedef struct {
  const KdFunction *function;
  KdEffort *effort;
  const KdValue *arguments;
  guint count;
} KdCall;

struct KdFunction {
  const char *name;
  guint fewest, most; /* arguments */
  /* The caller clears `result` even after a failure. */
  gboolean (*run)(const KdCall *call, KdValue *result);
  double (*real)(double); /* what `run` applies, where several functions share it */
  KdStopAt stop_at;
};

/* Each ends with an entry that has no name. */
extern const KdFunction kd_number_functions[], kd_sequence_functions[];
/* Takes a sequence, a start, a stop and a step. */
extern const KdFunction kd_function_slice;

/* NULL if there is none. */
const KdFunction *kd_function_find(const char *name);
const char *kd_function_nearest(const char *name);

/* Fails unless every argument is of a type that `accepts` takes. */
gboolean kd_call_require(const KdCall *call, gboolean (*accepts)(const KdValue *));
