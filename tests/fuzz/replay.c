/* Runs a target on the files that are named, without libFuzzer. */

#include "fuzz.h"

int main(int argc, char **argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  for (int i = 1; i < argc; i++) {
    g_printerr("%s\n", argv[i]);
    g_autoptr(GMappedFile) file = g_mapped_file_new(argv[i], FALSE, NULL);
    g_assert_nonnull(file);
    gsize size = g_mapped_file_get_length(file);
    /* On the heap, where ASan sees a read past its end. */
    g_autofree guint8 *data = g_memdup2(g_mapped_file_get_contents(file), size);
    LLVMFuzzerTestOneInput(data, size);
  }
  g_print("%d\n", argc - 1);
  return 0;
}
