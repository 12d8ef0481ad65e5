#pragma once

/* "Make Parameter": the constants of a source that a parameter can take the place of. */

#include "model/language.h"
#include "project/project.h"

typedef struct {
  char *name;
  guint line;           /* where it gets its value, from 1 */
  gint64 value;         /* the parameter's default */
  char *values;         /* as a project has them: "[2, 4, 8, 16, 32]" */
  gboolean is_template; /* a template's value with no default, which KernelName must pass */
} KdTunable;

void kd_tunable_free(KdTunable *constant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdTunable, kd_tunable_free)

/* NULL unless `text` gives the name a whole number by #define, as a const, constexpr, enumerator
 * or Fortran parameter, or has it as a template's value. */
KdTunable *kd_tunable_find(const char *text, KdLanguage language, const char *name);
/* Adds the parameter. FALSE if the project has one of that name. kd_proposal_redo() then ties the
 * launch, the sizes and a template's arguments to it. */
gboolean kd_tunable_make_parameter(const KdTunable *constant, KdProject *project);

/* "[…]": doublings from a quarter of `usual` to four times it, within `least` and `most`. */
char *kd_tunable_spread(gint64 usual, gint64 least, gint64 most);
/* An item of TuningParameters. */
cJSON *kd_tunable_to_json(const char *name, const char *values, gint64 usual);
