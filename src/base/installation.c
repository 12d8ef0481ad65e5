#include "base/installation.h"

#include <glib.h>

char *kd_installation_locate(const char *relative_path) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
  return g_canonicalize_filename(relative_path, folder);
}
