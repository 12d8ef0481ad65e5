#pragma once

#include "t1/sizes.h"
#include "t1/t1.h"

/* A source file as it was read. */
typedef struct {
  char *path;
  char *label;
  GBytes *contents;
  gboolean is_on_disk; /* otherwise `contents` is unsaved text */
} KdSourceFile;

/* What reading a project shows. Nothing is compiled or run to learn it. */
typedef struct {
  GPtrArray *problems;         /* of KdProblem */
  GPtrArray *held_back;        /* likewise; see kd_validation_hold_back() */
  KdSpace *space;              /* NULL if the parameters or conditions are wrong */
  gboolean has_borrowed_space; /* it is that of the project without the new row */
  gboolean can_tune;
  GPtrArray *sources; /* of KdSourceFile, the kernel first; headers only if `can_tune` */
  char *device_id;    /* as in KdPlan */
  char *device_name;
  char *fingerprint;
  KdSize size;
  gboolean changes_device;
  GPtrArray *commands; /* as in KdPlan; NULL unless `can_tune` */
  char *build_key;     /* changes with all that compiling the baseline depends on */
  KdProject *on_disk;  /* what the project's file holds now, or NULL */
} KdValidation;

/* Blocks. The validation of a cancelled call is incomplete. */
KdValidation *kd_validation_new(const KdProject *project, GCancellable *cancellable);
/* The kernel's source alone, which is quick even if the space is huge. Blocks. */
KdValidation *kd_validation_new_for_kernel(const KdProject *project);
/* Takes those problems out of the list that the project would not have without the item at `place`,
 * which is the last of its array. `can_tune` stays as it is. Blocks. */
void kd_validation_hold_back(KdValidation *validation, const KdProject *project, const char *place,
                             GCancellable *cancellable);
/* Puts them back, and returns whether there were any. */
gboolean kd_validation_release(KdValidation *validation);
void kd_validation_free(KdValidation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdValidation, kd_validation_free)

/* "4,362". Free it. */
char *kd_count_to_text(double count);
/* "4,362 of 10,240 valid". Free it. */
char *kd_validation_describe_space(const KdValidation *validation);
/* The messages of the problems at or within `place`, one a line, or NULL. Free it. `validation` may
 * be NULL, and so may `except`, an array whose items' problems are left out. */
char *kd_validation_describe_place(const KdValidation *validation, const char *place,
                                   const char *except, gboolean *is_error);

/* Whether `place` is `outer` or a part of it. */
gboolean kd_place_is_within(const char *place, const char *outer);
