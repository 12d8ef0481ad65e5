#pragma once

/* Builds kept between runs, in the user's cache folder. An entry is one file, named by all that the
 * runner knows went into it, and it lists the outside files that the compiler read. The cache never
 * fails a build: what cannot be read or written is compiled again. */

#include "runner/backends/backend.h"

typedef struct KdCache KdCache;

/* Lasts as long as the process. `toolchain` describes the compiler. NULL if the cache is turned
 * off, or cannot know this job's inputs. */
KdCache *kd_cache_new(const KdWorkspace *workspace, const char *toolchain);

/* The key of a variant, or NULL if it is not to be cached. Free it. `cache` may be NULL.
 * `uses_lengths` says that the arrays' lengths are compiled in. */
char *kd_cache_make_key(KdCache *cache, const KdVariant *variant, gboolean uses_lengths);
/* Puts the products into the build's folder, and the log and figures into `report`. */
gboolean kd_cache_fetch(const char *key, const KdBuild *build, KdReport *report);
/* `products` are NULL-terminated names in the build's folder. A change to one of `inputs`, which
 * are paths of files or folders, makes the entry stale. */
void kd_cache_store(KdCache *cache, const char *key, const KdBuild *build,
                    const char *const *products, const GPtrArray *inputs, const KdReport *report);

/* Whether one of the project's files includes another by its full path, or by a macro that could
 * stand for one. Known once there is a key. */
gboolean kd_cache_may_include_outside(const KdCache *cache);

/* The environment variables that list folders of headers, NULL-terminated. */
extern const char *const kd_include_variables[];

/* Text that changes when the file does, and is empty if there is none. Free it. */
char *kd_cache_stamp(const char *path);
