#include "app/state.h"

#include <sys/stat.h>

char *kd_state_get_path(const char *kind, const char *key) {
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "kernel-dyno", kind, NULL);
  /* Writing the file reports a failure. */
  (void)g_mkdir_with_parents(folder, S_IRWXU);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return g_build_filename(folder, name, NULL);
}
