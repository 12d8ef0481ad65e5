#pragma once

/* The text that goes into a compiler, and the text that comes out of it. Free each result. */

#include "runner/backends/backend.h"

/* The kernel's text: its file's, or what the job's generator prints for this configuration. A
 * generator that fails is a KD_FAULT, and one that cannot be started a KD_ERROR. */
char *kd_source_get_text(const KdWorkspace *workspace, const KdVariant *variant, GError **error);

/* Compilers accept a byte-order mark only at the very start. Gives a pointer into `text`. */
const char *kd_source_skip_mark(const char *text);

/* The variant's defines, then `text` under the file name `label` and its own line numbers. */
char *kd_source_prepare_text(const KdVariant *variant, const char *text, const char *label);

/* Both of the above, for the kernel. */
char *kd_source_prepare(const KdWorkspace *workspace, const KdVariant *variant, GError **error);

/* The length of the whole lines of comments and system includes at the start of `text`, up to the
 * last include. */
gsize kd_source_measure_includes(const char *text);

/* Whether the variant's `emit` is `kind`. */
#define kd_source_emits(variant, kind) (g_strcmp0((variant)->emit, kind) == 0)

/* A compiler's or loader's output with files named as the project names them and no trace of the
 * private folder, cut to a length fit for storing. NULL if there is no text. */
char *kd_source_clean_log(const KdWorkspace *workspace, const char *log);

/* The line of a clean log that best says why compiling failed, or NULL. `log` may be NULL. */
char *kd_source_find_cause(const char *log);
