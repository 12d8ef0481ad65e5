#pragma once

#include "formats/rebuild/rebuild.h"
#include "plan/recipe.h"
#include "t1/outline.h"

/* Takes the place of any macro of that name. */
KdMacro *kd_rebuild_set_macro(KdRebuild *rebuild, const char *name, const char *text, int origin);
KdOpenPart *kd_rebuild_leave_open(KdRebuild *rebuild, const char *name, const char *values,
                                  int kind);
/* Leaves a part open, and returns TRUE, if its formula uses an index. */
gboolean kd_rebuild_leave_to_index(KdRebuild *step, const char *name, const KdFormula *formula);
/* One that does not run, until it is filled in. */
KdRebuild *kd_rebuild_add_step(KdRebuild *pipeline, const KdRun *run, const KdOutlineItem *written);
void kd_rebuild_add_parameters(KdRebuild *rebuild, const KdRun *run, const KdChoice *choices);

/* As kd_rebuild_load(), but a pipeline lacks what kd_rebuild_gather() then takes from its steps. */
KdRebuild *kd_rebuild_load_steps(KdStore *store, const KdRun *run, const KdChoice *choices,
                                 KdRebuildUse use, GError **error);
void kd_rebuild_gather(KdRebuild *pipeline);

/* What a run stored, and the configuration to rebuild. */
typedef struct {
  const KdRun *run;
  const KdChoice *choices;
  KdRebuildUse use;
  const char *project;
  GPtrArray *sources; /* of KdStoredSource; it loses those that only a reference kernel has */
} KdRebuildInput;

gboolean kd_rebuild_read_project(KdRebuild *rebuild, const KdRebuildInput *input, GError **error);

/* The parts of one kernel, in this order. `variants` are those of its step in a schedule. */
void kd_rebuild_read_options(KdRebuild *rebuild, const KdKernelKeys *keys,
                             const KdVariant *variant);
void kd_rebuild_read_launch(KdRebuild *rebuild, const KdLaunchRecipe *launch,
                            const GPtrArray *variants, const KdScope *scope);
void kd_rebuild_read_arguments(KdRebuild *rebuild, KdNode owner, KdScope *scope);
/* Adds what follows from the code. */
void kd_rebuild_read_sources(KdRebuild *rebuild, const GPtrArray *sources);
/* In its place, for a recording. */
void kd_rebuild_guess_unroll_factors(KdRebuild *rebuild);
void kd_rebuild_find_constants(KdRebuild *rebuild, const GPtrArray *sources);
void kd_rebuild_find_edits(KdRebuild *rebuild, const GPtrArray *sources, KdRebuildUse use);
/* In place of that, for a run from before a parameter could override the source. */
void kd_rebuild_find_overruled(KdRebuild *rebuild, const GPtrArray *sources);

/* The names in KernelFile and SourceFiles, borrowed. Free the array. */
GPtrArray *kd_rebuild_list_files(const KdKernelKeys *keys);
/* For each item of the outline, an array of the sources that it may compile. */
GPtrArray *kd_rebuild_share_out_sources(const GPtrArray *outline, GPtrArray *sources);
/* Up to any NUL. Free it. */
char *kd_rebuild_get_text(const KdStoredSource *source);
