#pragma once

/* All that an application needs in order to build and launch a configuration as a run did. It is
 * worked out from the project and the sources that the run stored. */

#include "results/series.h"
#include "t1/launch.h"

typedef struct {
  char *name; /* with its parameter list, if it has one */
  char *text;
  enum { KD_MACRO_PARAMETER, KD_MACRO_OPTION, KD_MACRO_TUNER } origin;
  gboolean is_unused;        /* one of the tuner's that no source mentions */
  gboolean is_unroll_factor; /* a whole number in an unroll pragma, where nvcc expands no macro */
  gboolean follows_index;    /* one of the tuner's that differs among a step's launches */
} KdMacro;

/* A line on which the source sets a parameter's value itself. */
typedef struct {
  char *file;
  guint line;
  char *before;
  char *after; /* NULL if the run, by an earlier version, measured the line as it is */
} KdSourceEdit;

/* An argument that follows the parameters, or local memory, which the application must size. */
typedef struct {
  char *name;
  const char *measure; /* "value", "items" or "bytes" */
  KdValue value;       /* a number */
} KdTunedArgument;

/* A part that has another value at each problem size, or in each repeat. */
typedef struct {
  char *name;
  char *values; /* "64 at size 64, 256 at size 256", or an expression of an index */
  enum { KD_OPEN_MACRO, KD_OPEN_OPTIONS, KD_OPEN_LAUNCH } kind;
  gboolean follows_index;
} KdOpenPart;

/* A kernel, a pipeline, or a pipeline's step. It owns what it points to. Of a recording, only the
 * parameters' macros are known. */
typedef struct {
  gboolean has_project;
  KdLanguage language;
  char *kernel_name;  /* with the template's arguments; NULL if no one kernel runs */
  char *compiler;     /* that the project names, or NULL */
  char *architecture; /* "sm_90", or NULL */
  gboolean uses_nvcc;
  gboolean was_built_by_nvcc; /* in the run, rather than by NVRTC */
  gboolean is_generated;

  GPtrArray *macros;  /* of KdMacro, each name once */
  GPtrArray *options; /* of strings: the compiler's arguments that define no macro */
  GPtrArray *edits;   /* of KdSourceEdit */

  gboolean launches;
  guint64 grid[KD_AXES];     /* in blocks. Zeros if it is open, as for the block */
  guint64 divisors[KD_AXES]; /* that give the grid for any problem size, or zeros */
  guint64 block[KD_AXES];
  gint64 shared_bytes;           /* -1 if it is open */
  KdLaunchAttributes attributes; /* an open one is left out */
  GPtrArray *arguments;          /* of KdTunedArgument */

  GPtrArray *open; /* of KdOpenPart, which the members above leave out */

  /* Of KdRebuild, each group ahead of its own. Each step has all of its macros and options, and the
   * pipeline has those that all share, the edits, and its shared arguments. */
  GPtrArray *steps;
  char *name;                 /* of a pipeline or a step */
  gboolean has_several_tools; /* the steps differ in language, compiler or options */

  /* Of a step. */
  char *identifier; /* its name in capitals, unlike any other's */
  guint depth;      /* from 1 */
  gboolean is_group;
  gint64 repeats; /* each time that its group runs. 0 if it never runs, and -1 if it is open */
  char *index;
  cJSON *swap;      /* as written, or NULL */
  char *own_size;   /* as written, if the divisors are for that and not for the pipeline's */
  GPtrArray *files; /* of strings */
} KdRebuild;

static inline gboolean kd_rebuild_is_pipeline(const KdRebuild *rebuild) {
  return rebuild->steps->len > 0;
}
static inline KdRebuild *kd_rebuild_get_step(const KdRebuild *pipeline, guint position) {
  return pipeline->steps->pdata[position];
}

typedef enum {
  KD_REBUILD_ALONE,
  /* One of several that an application chooses among. Edits then name a macro in place of the
   * value, so that they hold for all, and the grid is left to its divisors. */
  KD_REBUILD_VARIANT,
} KdRebuildUse;

KdRebuild *kd_rebuild_load(KdStore *store, const KdRun *run, const KdChoice *choices,
                           KdRebuildUse use, GError **error);
/* What holds at all of a series' sizes. The rest is open. */
KdRebuild *kd_rebuild_load_for_sizes(KdStore *store, const KdSeries *series,
                                     const KdChoice *choices, KdRebuildUse use, GError **error);
void kd_rebuild_free(KdRebuild *rebuild);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdRebuild, kd_rebuild_free)

/* NULL if there is none, or no `rebuild`. */
KdMacro *kd_rebuild_find_macro(const KdRebuild *rebuild, const char *name);
/* Whether it leaves that macro or those options open in the same way. `rebuild` may be NULL. */
gboolean kd_rebuild_has_open_part(const KdRebuild *rebuild, const KdOpenPart *part);
gboolean kd_rebuild_has_own_macros(const KdRebuild *step, const KdRebuild *pipeline);
gboolean kd_rebuild_have_same_steps(const KdRebuild *a, const KdRebuild *b);
/* Of KdRebuild: the steps that run a kernel, or else itself. Free the array. */
GPtrArray *kd_rebuild_list_kernels(const KdRebuild *rebuild);
/* The `build` object of the json export. */
cJSON *kd_rebuild_to_json(const KdRebuild *rebuild);
