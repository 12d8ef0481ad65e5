/* Keeps the allocators from holding up the main loop during a run of a million results. */

#include <glib.h>
#include <malloc.h>

/* Before 2.76, GLib keeps freed arrays' headers for 15 s and then returns them all at once, on
 * whichever thread comes by. Later versions use malloc() instead, and this asks for the same. */
#if !GLIB_CHECK_VERSION(2, 76, 0)
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
static void use_malloc(void) {
  g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, TRUE);
}
G_GNUC_END_IGNORE_DEPRECATIONS

/* The choice is closed once GLib's own constructors have run. */
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = use_malloc;
#endif

#ifdef __GLIBC__
/* Copying every column of a table at this size takes a few milliseconds. */
enum { LARGEST_COPIED_BYTES = 1 << 20 };

__attribute__((constructor)) static void spread_the_work(void) {
  /* glibc would put off merging the small blocks that the tuner frees, and then merge millions on
   * whichever thread came by. */
  mallopt(M_MXFAST, 0);
  /* It would copy blocks of up to 32 MiB to grow them. In their own pages they are remapped. */
  mallopt(M_MMAP_THRESHOLD, LARGEST_COPIED_BYTES);
  /* As it would have chosen itself, so that a smaller block is not given back on every free. */
  mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_COPIED_BYTES);
}
#endif
