#include "runner/backends/cache-folder.h"

#include <sys/stat.h>
#include <unistd.h>

/* Ten thousand builds of a usual kernel. */
#define DEFAULT_MEGABYTES 256
#define MOST_MEGABYTES 1e9

typedef struct {
  char *path;
  guint64 bytes;
  double used_s;
} Entry;

guint64 kd_cache_get_capacity(void) {
  const char *text = g_getenv("KDYNO_CACHE_MB");
  double megabytes = text && *text ? g_ascii_strtod(text, NULL) : DEFAULT_MEGABYTES;
  return megabytes > 0 ? (guint64)(MIN(megabytes, MOST_MEGABYTES) * 1e6) : 0;
}

char *kd_cache_get_path(const char *key) {
  return g_build_filename(g_get_user_cache_dir(), "kernel-dyno", "builds", key, NULL);
}

static int compare_newest_first(gconstpointer a, gconstpointer b) {
  double left = ((const Entry *)a)->used_s;
  double right = ((const Entry *)b)->used_s;
  return (left < right) - (left > right);
}

void kd_cache_trim(void) {
  guint64 capacity = kd_cache_get_capacity();
  g_autofree char *folder = kd_cache_get_path(NULL);
  g_autoptr(GDir) names = capacity ? g_dir_open(folder, 0, NULL) : NULL;
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  for (const char *name; names && (name = g_dir_read_name(names));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (lstat(path, &status) != 0)
      continue;
    Entry entry = {g_steal_pointer(&path), status.st_size,
                   (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9};
    g_array_append_val(entries, entry);
  }
  g_array_sort(entries, compare_newest_first);
  guint64 total = 0;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    total += entry->bytes;
    if (total > capacity)
      unlink(entry->path);
    g_free(entry->path);
  }
}
