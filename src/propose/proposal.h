#pragma once

/* A first project for a bare source, guessed from its text. Nothing is compiled, run or written:
 * kd_proposal_try() in the engine does that. Where a function takes `text`, that is the file's
 * unsaved text, and the file need not exist. NULL reads the file. Reading ends with an error once
 * the thread's current GCancellable is cancelled. */

#include "model/job.h"
#include "project/project.h"
#include "propose/notes.h"
#include "propose/tunable.h"

/* By the file's extension. FALSE if it is not a kernel's. */
gboolean kd_proposal_guess_language(const char *path, KdLanguage *language);
/* The one that the project states, or else that of its kernel's file. */
gboolean kd_proposal_find_language(const KdProject *project, const char *path, KdLanguage *language,
                                   GError **error);

typedef struct {
  char *name;
  char *signature;   /* "scale(float *out, int n)" */
  char *path;        /* absolute, of the file or header that defines it */
  guint line;        /* from 1 */
  gboolean is_usual; /* the one that is proposed if none is chosen */
} KdKernelEntry;

/* An array of KdKernelEntry in the order of the source. It may be empty. */
GPtrArray *kd_proposal_list_kernels(const char *path, const char *text, GError **error);

/* The project holds `text` as unsaved. `kernel` is a listed name, or NULL for the usual one. With
 * no `project_path`, it lies beside the source under a name that no file has. */
KdProject *kd_proposal_new_at(const char *path, const char *text, const char *kernel,
                              const char *project_path, GError **error);
/* For a saved file's usual kernel. */
KdProject *kd_proposal_new(const char *path, GError **error);

/* A copy of a project, proposed again from its source as that now is, unsaved text included. Each
 * parameter, condition, argument and key that the user has changed, added or removed stays so.
 * `kernel` is NULL to keep the project's. */
KdProject *kd_proposal_redo(const KdProject *project, const char *kernel, GError **error);

/* The project beside a kernel that has its name and tunes it, or NULL. The kernel's language
 * must be one that can be guessed. */
KdProject *kd_proposal_find_existing(const char *kernel_path);
