#pragma once

/* The files on the runner's machine that a worker's builds depend on. The cache of builds and the
 * tuner's stored results both go stale when one of them changes. A file that is not there counts
 * too, if it would have been taken in place of another. */

#include "runner/backends/backend.h"

/* What the tuner sent, and all else in the runner's `folder`, is not an input. */
void kd_inputs_open(const char *folder);
/* Whether a path, which may be relative to the working directory, lies in that folder. */
gboolean kd_inputs_is_private(const char *path);
/* Whether an absolute path describes the moment, as those under /proc do. */
gboolean kd_inputs_is_fleeting(const char *path);
/* The absolute path that a process, as /proc names it, means by the arguments of openat(). Or NULL.
 * Free it. */
char *kd_inputs_locate(const char *process, int folder, const char *name);

/* Starts a request. What was added before the first one is an input of all. */
void kd_inputs_begin(void);
void kd_inputs_add(const char *path);
/* What is added between these two is forgotten. The second takes what the first gave. */
GHashTable *kd_inputs_set_aside(void);
void kd_inputs_put_back(GHashTable *paths);
/* The paths so far. Free the array, which lasts until the next request. */
GPtrArray *kd_inputs_list(void);
/* Adds them to an array of KdDependency. */
void kd_inputs_report(GPtrArray *dependencies);

/* Text that changes with the file's contents, on any machine, or NULL if there is none. Free it. */
char *kd_inputs_digest(const char *path);
/* The same, quicker but only for this machine, and empty if there is none. Free it. */
char *kd_inputs_stamp(const char *path);

/* The time by the clock of the file system, and when a file last changed by it; 0 if it is absent.
 */
double kd_inputs_now_s(void);
double kd_inputs_changed_s(const char *path);
