#pragma once

/* A target feeds any bytes to the product, and aborts if it misbehaves. $KDYNO_FUZZ names the one
 * that a program runs. */

#include "project/project.h"
#include "results/store/store.h"

/* `data` has no NUL after it. */
void fuzz_expression(const char *data, gsize size);
void fuzz_project(const char *data, gsize size);
void fuzz_import(const char *data, gsize size);
void fuzz_signature(const char *data, gsize size);
void fuzz_proposal(const char *data, gsize size);
void fuzz_assembly(const char *data, gsize size);
void fuzz_protocol(const char *data, gsize size);
void fuzz_spirv(const char *data, gsize size);
void fuzz_counters(const char *data, gsize size);
void fuzz_capture(const char *data, gsize size);
void fuzz_logs(const char *data, gsize size);
void fuzz_matrix(const char *data, gsize size);
void fuzz_source(const char *data, gsize size);
void fuzz_stored(const char *data, gsize size);

/* The entry points that libFuzzer calls, and replay.c in its absence. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

/* Divides an input into files or messages. JSON cannot hold it. */
#define PART_SEPARATOR '\f'
/* The parts, as GBytes. There is at least one. */
GPtrArray *split_parts(const char *data, gsize size);
/* One of them, or "" if there are fewer. Free it. */
char *get_text(const GPtrArray *parts, guint position);

/* The private folder, which is emptied after each input. */
void folder_open(void);
void folder_empty(void);
/* Both return the file's path. Free it. */
char *folder_get_path(const char *name);
char *folder_write(const char *name, GBytes *contents);

/* Is cancelled once the input has run for a second, as by a user who will not wait. */
GCancellable *get_impatience(void);

void check_text(const char *text);

/* A call fails if and only if it gives a cause, which the window must be able to show. Clears the
 * error and returns `succeeded`. */
static inline gboolean check_outcome(gboolean succeeded, GError **error) {
  if (succeeded) {
    g_assert_no_error(*error);
    return TRUE;
  }
  g_assert_nonnull(*error);
  check_text((*error)->message);
  g_clear_error(error);
  return FALSE;
}

/* Plans the project, and makes the variants of a few configurations. */
void check_plan(const KdProject *project);
/* Names the winner of the latest run, and exports that run in every format. */
void check_exports(KdStore *store);

/* Tunes with a runner that answers with these KdMessage, and starts no process. */
void converse(const GArray *messages);
