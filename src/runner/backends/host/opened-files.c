#include "runner/backends/host/opened-files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>

#include "runner/backends/inputs.h"

static struct {
  int is_on; /* atomic */
  GMutex mutex;
  GHashTable *read, *written; /* of paths */
  guint64 n_loaded;           /* libraries, when the watch began */
} watch;

static void note(int folder, const char *name, gboolean writes) {
  if (!g_atomic_int_get(&watch.is_on) || !name || !*name)
    return;
  int kernels_errno = errno;
  char *path = kd_inputs_locate("self", folder, name);
  g_mutex_lock(&watch.mutex);
  if (path)
    g_hash_table_add(writes ? watch.written : watch.read, path);
  g_mutex_unlock(&watch.mutex);
  errno = kernels_errno;
}

/* A file that is opened for both may only be read, unless it is made or emptied. */
static void note_flags(int folder, const char *name, int flags) {
  note(folder, name, (flags & O_ACCMODE) == O_WRONLY || (flags & (O_CREAT | O_TRUNC)));
}

static mode_t take_mode(int flags, va_list *arguments) {
  return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(*arguments, mode_t) : 0;
}

/* The label gives each its symbol, whatever the headers have made of that name. */
#define STAND_IN(symbol, type, parameters, before, ...)                                            \
  type kd_stand_in_##symbol parameters __asm__(#symbol);                                           \
  type kd_stand_in_##symbol parameters {                                                           \
    static gpointer real;                                                                          \
    if (!g_atomic_pointer_get(&real))                                                              \
      g_atomic_pointer_set(&real, dlsym(RTLD_NEXT, #symbol));                                      \
    before;                                                                                        \
    return ((__typeof__(&kd_stand_in_##symbol))real)(__VA_ARGS__);                                 \
  }
#define READ_MODE(folder)                                                                          \
  va_list rest;                                                                                    \
  va_start(rest, flags);                                                                           \
  mode_t mode = take_mode(flags, &rest);                                                           \
  va_end(rest);                                                                                    \
  note_flags(folder, name, flags)

/* Each has a twin for large files. Those with a 2 are what _FORTIFY_SOURCE calls. */
#define STAND_INS(bits)                                                                            \
  STAND_IN(open##bits, int, (const char *name, int flags, ...), READ_MODE(AT_FDCWD), name, flags,  \
           mode)                                                                                   \
  STAND_IN(openat##bits, int, (int folder, const char *name, int flags, ...), READ_MODE(folder),   \
           folder, name, flags, mode)                                                              \
  STAND_IN(__open##bits##_2, int, (const char *name, int flags),                                   \
           note_flags(AT_FDCWD, name, flags), name, flags)                                         \
  STAND_IN(__openat##bits##_2, int, (int folder, const char *name, int flags),                     \
           note_flags(folder, name, flags), folder, name, flags)                                   \
  STAND_IN(fopen##bits, FILE *, (const char *name, const char *mode),                              \
           note(AT_FDCWD, name, *mode != 'r'), name, mode)                                         \
  STAND_IN(freopen##bits, FILE *, (const char *name, const char *mode, FILE *file),                \
           note(AT_FDCWD, name, *mode != 'r'), name, mode, file)

STAND_INS()
STAND_INS(64)

static int count_loaded(struct dl_phdr_info *object, size_t size, void *count) {
  *(guint64 *)count = object->dlpi_adds;
  return TRUE;
}

static int list_loaded(struct dl_phdr_info *object, size_t size, void *paths) {
  g_ptr_array_add(paths, (char *)object->dlpi_name);
  return FALSE;
}

/* The loader opens its files without the C library, and lists the latest last. */
static void note_libraries(guint64 count) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  dl_iterate_phdr(list_loaded, paths);
  for (guint i = paths->len - (guint)MIN(count, paths->len); i < paths->len; i++)
    if (g_path_is_absolute(paths->pdata[i]))
      note(AT_FDCWD, paths->pdata[i], FALSE);
}

void kd_opened_files_watch(gboolean is_kernels) {
  if (is_kernels == g_atomic_int_get(&watch.is_on))
    return;
  if (!watch.read) {
    watch.read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch.written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  }
  guint64 before = watch.n_loaded;
  dl_iterate_phdr(count_loaded, &watch.n_loaded);
  if (!is_kernels && watch.n_loaded > before)
    note_libraries(watch.n_loaded - before);
  g_atomic_int_set(&watch.is_on, is_kernels);
}

/* Drivers keep compiled code there, and clear it out as they please. */
static gboolean is_in_cache(const char *path) {
  g_autofree char *cache = g_strconcat(g_get_user_cache_dir(), "/", NULL);
  return strstr(path, "/.nv/ComputeCache/") ||
         (g_str_has_prefix(path, cache) &&
          g_regex_match_simple("^(?:pocl|mesa_shader_cache\\w*|neo_compiler_cache|kernel-dyno)/",
                               path + strlen(cache), G_REGEX_RAW, 0));
}

void kd_opened_files_add_inputs(void) {
  if (!watch.read)
    return;
  g_mutex_lock(&watch.mutex);
  GHashTableIter paths;
  g_hash_table_iter_init(&paths, watch.read);
  for (gpointer path; g_hash_table_iter_next(&paths, &path, NULL);)
    if (!g_hash_table_contains(watch.written, path) && !kd_inputs_is_fleeting(path) &&
        !is_in_cache(path))
      kd_inputs_add(path);
  g_hash_table_remove_all(watch.read);
  g_mutex_unlock(&watch.mutex);
}
