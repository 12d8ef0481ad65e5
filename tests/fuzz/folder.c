/* Keeps inputs inside a private folder. The linker sends the product's calls to the __wrap_
 * functions. */

#include <glib/gstdio.h>
#include <stdlib.h>

#include "base/tree.h"
#include "fuzz.h"

__typeof__(g_canonicalize_filename) __real_g_canonicalize_filename, __wrap_g_canonicalize_filename;
__typeof__(g_file_get_contents) __real_g_file_get_contents, __wrap_g_file_get_contents;

static char *folder;
static gboolean is_used;

static gboolean is_inside(const char *path) {
  return g_str_has_prefix(path, folder) && (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

/* Every name in a project or an #include passes here. One that leads out is led back in. */
char *__wrap_g_canonicalize_filename(const char *name, const char *relative_to) {
  g_autofree char *path = __real_g_canonicalize_filename(name, relative_to);
  return is_inside(path) ? g_steal_pointer(&path) : g_strconcat(folder, path[1] ? path : "", NULL);
}

gboolean __wrap_g_file_get_contents(const char *path, char **contents, gsize *length,
                                    GError **error) {
  g_autofree char *canonical = __real_g_canonicalize_filename(path, NULL);
  g_assert_true(is_inside(canonical));
  return __real_g_file_get_contents(path, contents, length, error);
}

void folder_empty(void) {
  g_autoptr(GDir) files = is_used ? g_dir_open(folder, 0, NULL) : NULL;
  for (const char *name = NULL; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = folder_get_path(name);
    kd_tree_remove(path);
  }
  is_used = FALSE;
}

static void folder_remove(void) {
  g_rmdir(folder);
}

void folder_open(void) {
  g_autofree char *made = g_dir_make_tmp("kdyno-fuzz-XXXXXX", NULL);
  g_assert_nonnull(made);
  folder = realpath(made, NULL);
  atexit(folder_remove);
}

char *folder_get_path(const char *name) {
  is_used = TRUE;
  return g_build_filename(folder, name, NULL);
}

char *folder_write(const char *name, GBytes *contents) {
  char *path = folder_get_path(name);
  gsize size = 0;
  const char *data = g_bytes_get_data(contents, &size);
  g_assert_true(g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}
