#pragma once

/* What a runner is asked to build and run. The structs are records (protocol/record.h): they own
 * all that they point to, and their arrays are never NULL. */

#include "protocol/element.h"
#include "protocol/record.h"
#include "stats/sampler.h"

typedef enum {
  KD_LANGUAGE_OPENCL,
  KD_LANGUAGE_CUDA,
  KD_LANGUAGE_PTX,
  KD_LANGUAGE_C,
  KD_LANGUAGE_CPP,
  KD_LANGUAGE_FORTRAN,
} KdLanguage;
/* As a project spells them, in the order above and NULL-terminated. */
extern const char *const kd_language_names[];
gboolean kd_language_is_host(KdLanguage language);

typedef enum {
  KD_FILL_NONE,
  KD_FILL_CONSTANT,  /* `value` */
  KD_FILL_UNIFORM,   /* in [0, `value`), from `seed` */
  KD_FILL_NORMAL,    /* standard normal, from `seed` */
  KD_FILL_GENERATOR, /* `source` is an expression in i */
  KD_FILL_RAW_FILE,  /* `source` is the name of a file sent to the runner */
} KdFillKind;

typedef struct {
  KdFillKind kind;
  KdValue value;
  guint seed;
  char *source;
} KdFill;
KD_DECLARE_RECORD(KdFill, kd_fill)

typedef enum { KD_MEMORY_SCALAR, KD_MEMORY_VECTOR, KD_MEMORY_LOCAL, KD_MEMORY_SYMBOL } KdMemory;
typedef enum { KD_ACCESS_READ, KD_ACCESS_WRITE, KD_ACCESS_READ_WRITE } KdAccess;

typedef struct {
  char *name;
  KdElement element;
  KdMemory memory;
  KdAccess access;
  KdFill *fill; /* of a vector or symbol; otherwise NULL */
  /* The right output. NULL for an output means the recorded one if the job has
   * `check_against_recorded`, and otherwise that it is not compared. */
  KdFill *expected;
  KdElement expected_element;
  /* An element passes if |got - expected| <= absolute + relative * |expected|. With
   * `summed_tolerance`, the differences of all elements together must be within `absolute`. */
  double absolute_tolerance;
  double relative_tolerance;
  gboolean summed_tolerance;
} KdArgument;
KD_DECLARE_RECORD(KdArgument, kd_argument)

/* What all configurations of a run have in common. File names are relative to the runner's private
 * folder, into which the files were sent. */
typedef struct {
  KdLanguage language;
  char *device;         /* a KdDevice's id */
  char *compiler;       /* a host compiler, or NULL for the system's */
  char *directory;      /* stands for the project's folder: compilers run here */
  char *source;         /* the kernel's file */
  char *source_label;   /* that file as the project names it, for diagnostics */
  GPtrArray *arguments; /* of KdArgument */
  gboolean returns_time;
  gboolean check_against_recorded;
  double launch_timeout_s;
  double compile_timeout_s;
  guint compile_jobs; /* most compilers at once */
} KdJob;
KD_DECLARE_RECORD(KdJob, kd_job)

typedef struct {
  char *name;
  char *text;
} KdDefine;
KD_DECLARE_RECORD(KdDefine, kd_define)

/* The part of an argument that can differ between configurations. */
typedef struct {
  guint64 count; /* elements; 1 for a scalar */
  KdValue value; /* of a scalar */
} KdBinding;
KD_DECLARE_RECORD(KdBinding, kd_binding)

/* One configuration, with every expression evaluated. */
typedef struct {
  char *kernel_name;
  GPtrArray *defines; /* of KdDefine, to go ahead of the source in this order */
  GPtrArray *options; /* of strings, one compiler argument each */
  guint64 grid[3];    /* blocks, or work-groups */
  guint64 block[3];
  GPtrArray *bindings; /* of KdBinding, one per argument */
} KdVariant;
KD_DECLARE_RECORD(KdVariant, kd_variant)

typedef enum {
  KD_CHECK_NONE,
  KD_CHECK_VERIFY, /* outputs, read-only inputs and guard bytes */
  KD_CHECK_RECORD, /* the same, but outputs with no `expected` are kept as the right ones */
} KdCheck;

extern const KdRecordType kd_sampling_type;

typedef struct {
  guint build; /* the id of the compile request */
  KdCheck check;
  KdSampling sampling; /* max_samples may be 0, to launch and check only */
} KdMeasureRequest;
KD_DECLARE_RECORD(KdMeasureRequest, kd_measure_request)
