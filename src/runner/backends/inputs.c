#include "runner/backends/inputs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "runner/backends/digest.h"

/* Every worker would spend longer on reading a larger library than on a build, so its digest is
 * kept in the user's cache. */
enum { LARGEST_SMALL_BYTES = 1 << 20 };
/* A file can change twice within one tick of its file system's clock. */
static const double LONGEST_TICK_S = 2;
enum { DIGEST_CHARACTERS = 32 };

static struct {
  char *folder, *real_folder; /* with a slash at the end */
  GHashTable *paths;
  GHashTable *lasting; /* NULL until the first request */
  GHashTable *digests; /* by stamp */
  double begun_s;
} inputs;

static GHashTable *texts_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void kd_inputs_open(const char *folder) {
  if (inputs.folder)
    return;
  g_autofree char *real = realpath(folder, NULL);
  inputs.folder = g_strconcat(folder, "/", NULL);
  inputs.real_folder = g_strconcat(real ? real : folder, "/", NULL);
  inputs.paths = texts_new();
}

gboolean kd_inputs_is_private(const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  return g_str_has_prefix(absolute, inputs.folder) ||
         g_str_has_prefix(absolute, inputs.real_folder);
}

/* The loader's index changes with any package, and the libraries that it leads to are seen by
 * themselves. */
gboolean kd_inputs_is_fleeting(const char *path) {
  static const char *const folders[] = {"/proc/", "/sys/", "/dev/", "/run/", "/var/run/"};
  for (guint i = 0; i < G_N_ELEMENTS(folders); i++)
    if (g_str_has_prefix(path, folders[i]))
      return TRUE;
  return g_str_equal(path, "/etc/ld.so.cache");
}

char *kd_inputs_locate(const char *process, int folder, const char *name) {
  if (g_path_is_absolute(name))
    return g_strdup(name);
  g_autofree char *link = folder == AT_FDCWD ? g_strdup_printf("/proc/%s/cwd", process)
                                             : g_strdup_printf("/proc/%s/fd/%d", process, folder);
  g_autofree char *start = g_file_read_link(link, NULL);
  return start && g_path_is_absolute(start) ? g_build_filename(start, name, NULL) : NULL;
}

static void add_copy(gpointer path, gpointer value, gpointer paths) {
  g_hash_table_add(paths, g_strdup(path));
}

void kd_inputs_begin(void) {
  if (!inputs.lasting)
    inputs.lasting = g_steal_pointer(&inputs.paths);
  g_clear_pointer(&inputs.paths, g_hash_table_unref);
  inputs.paths = texts_new();
  g_hash_table_foreach(inputs.lasting, add_copy, inputs.paths);
  inputs.begun_s = kd_inputs_now_s();
}

void kd_inputs_add(const char *path) {
  /* An absolute path keeps its "..", which may follow a link. */
  if (!g_hash_table_contains(inputs.paths, path) && !kd_inputs_is_private(path))
    g_hash_table_add(inputs.paths, g_path_is_absolute(path) ? g_strdup(path)
                                                            : g_canonicalize_filename(path, NULL));
}

GHashTable *kd_inputs_set_aside(void) {
  GHashTable *paths = inputs.paths;
  inputs.paths = texts_new();
  g_hash_table_foreach(paths, add_copy, inputs.paths);
  return paths;
}

void kd_inputs_put_back(GHashTable *paths) {
  g_hash_table_unref(inputs.paths);
  inputs.paths = paths;
}

static void add_to_list(gpointer path, gpointer value, gpointer list) {
  g_ptr_array_add(list, path);
}

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *kd_inputs_list(void) {
  GPtrArray *list = g_ptr_array_new();
  g_hash_table_foreach(inputs.paths, add_to_list, list);
  g_ptr_array_sort(list, compare_paths);
  return list;
}

static char *make_stamp(const struct stat *status) {
  return g_strdup_printf("%zu %zu %ld.%09ld", (gsize)status->st_ino, (gsize)status->st_size,
                         (long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

char *kd_inputs_stamp(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? make_stamp(&status) : g_strdup("");
}

static char *read_digest(const char *path) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  kd_digest_add_file(checksum, path);
  return g_strndup(g_checksum_get_string(checksum), DIGEST_CHARACTERS);
}

/* The entry has the digest and then the stamp. Its lock lets one worker read the file for all. */
static char *recall_digest(const char *path, const char *stamp) {
  g_autofree char *folder =
      g_build_filename(g_get_user_cache_dir(), "kernel-dyno", "digests", NULL);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
  g_autofree char *entry_path = g_build_filename(folder, name, NULL);
  g_mkdir_with_parents(folder, 0700);
  int entry = open(entry_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (entry < 0)
    return read_digest(path);
  flock(entry, LOCK_EX);
  char text[256] = "";
  gboolean is_known = read(entry, text, sizeof text - 1) > DIGEST_CHARACTERS &&
                      g_str_equal(text + DIGEST_CHARACTERS, stamp);
  gboolean has_settled = kd_inputs_now_s() - kd_inputs_changed_s(path) > LONGEST_TICK_S;
  char *digest = is_known ? g_strndup(text, DIGEST_CHARACTERS) : read_digest(path);
  if (!is_known && has_settled && ftruncate(entry, 0) == 0 && lseek(entry, 0, SEEK_SET) == 0)
    dprintf(entry, "%s%s", digest, stamp);
  close(entry);
  return digest;
}

static char *digest_contents(const char *path, const struct stat *status) {
  if (!inputs.digests)
    inputs.digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *stamp = make_stamp(status);
  g_autofree char *key = g_strconcat(stamp, path, NULL);
  char *digest = g_hash_table_lookup(inputs.digests, key);
  if (!digest) {
    digest = status->st_size > LARGEST_SMALL_BYTES ? recall_digest(path, stamp) : read_digest(path);
    g_hash_table_insert(inputs.digests, g_steal_pointer(&key), digest);
  }
  return g_strdup(digest);
}

char *kd_inputs_digest(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return NULL;
  return S_ISREG(status.st_mode) ? digest_contents(path, &status) : g_strdup("not a file");
}

static double to_seconds(struct timespec time) {
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double kd_inputs_now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return to_seconds(now);
}

double kd_inputs_changed_s(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return to_seconds(status.st_ctim);
}

/* A file server's clock may be ahead, so a time in the future says nothing. */
static gboolean has_just_changed(const char *path) {
  double changed_s = kd_inputs_changed_s(path);
  return changed_s >= inputs.begun_s && changed_s <= (double)g_get_real_time() / G_USEC_PER_SEC &&
         g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

void kd_inputs_report(GPtrArray *dependencies) {
  g_autoptr(GPtrArray) paths = kd_inputs_list();
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *digest = kd_inputs_digest(path);
    /* There is no telling which version was compiled, so no later one is to match. */
    kd_dependencies_add(dependencies, path, has_just_changed(path) ? "changing" : digest);
  }
}
