#include "fuzz.h"

#include <signal.h>
#include <stdlib.h>

static const struct {
  const char *name;
  void (*run)(const char *data, gsize size);
} targets[] = {
    {"expression", fuzz_expression}, {"project", fuzz_project},   {"import", fuzz_import},
    {"signature", fuzz_signature},   {"assembly", fuzz_assembly}, {"protocol", fuzz_protocol},
    {"spirv", fuzz_spirv},           {"counters", fuzz_counters}, {"proposal", fuzz_proposal},
    {"capture", fuzz_capture},       {"logs", fuzz_logs},         {"matrix", fuzz_matrix},
    {"source", fuzz_source},         {"stored", fuzz_stored}};

static void (*target)(const char *data, gsize size);

/* Counting a vast space may rightly take long. What ignores cancelling still times out. */
enum { TICK_MS = 100, PATIENT_TICKS = 10 };
static GCancellable *impatience;
static guint ticks;
G_LOCK_DEFINE_STATIC(impatience);

static gpointer lose_patience(gpointer unused) {
  for (;;) {
    g_usleep(TICK_MS * G_TIME_SPAN_MILLISECOND);
    G_LOCK(impatience);
    if (++ticks == PATIENT_TICKS)
      g_cancellable_cancel(impatience);
    G_UNLOCK(impatience);
  }
  return NULL;
}

GCancellable *get_impatience(void) {
  return impatience;
}

GPtrArray *split_parts(const char *data, gsize size) {
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (gsize start = 0, end = 0; end <= size; end++)
    if (end == size || data[end] == PART_SEPARATOR) {
      g_ptr_array_add(parts, g_bytes_new(data + start, end - start));
      start = end + 1;
    }
  return parts;
}

char *get_text(const GPtrArray *parts, guint position) {
  gsize size = 0;
  const char *data = position < parts->len ? g_bytes_get_data(parts->pdata[position], &size) : NULL;
  return g_strndup(size ? data : "", size);
}

/* GLib raises SIGTRAP, on which libFuzzer would not save the input. */
static void on_fatal_message(int number) {
  abort();
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  for (guint i = 0; i < G_N_ELEMENTS(targets); i++)
    if (g_strcmp0(g_getenv("KDYNO_FUZZ"), targets[i].name) == 0)
      target = targets[i].run;
  if (!target)
    g_error("KDYNO_FUZZ must name a target");
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  signal(SIGTRAP, on_fatal_message);
  g_setenv("GIO_USE_VFS", "local", TRUE);
  signal(SIGPIPE, SIG_IGN);
  folder_open();
  impatience = g_cancellable_new();
  g_thread_unref(g_thread_new("patience", lose_patience, NULL));
  return 0;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  G_LOCK(impatience);
  ticks = 0;
  g_cancellable_reset(impatience);
  G_UNLOCK(impatience);
  target(size > 0 ? (const char *)data : "", size);
  folder_empty();
  return 0;
}
