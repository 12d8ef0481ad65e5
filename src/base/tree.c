#include "base/tree.h"

#include <ftw.h>
#include <stdio.h>

/* The most that a walk holds open. */
enum { WALK_DESCRIPTORS = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  remove(path);
  return 0;
}

void kd_tree_remove(const char *path) {
  nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}
