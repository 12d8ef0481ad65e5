/* Before 2.76, GLib keeps freed arrays' headers for 15 s and then returns them all at once, on
 * whichever thread comes by. After a replay of a million results that held up the main loop for a
 * second. Later versions use malloc() instead, and this asks for the same. */

#include <glib.h>

#if !GLIB_CHECK_VERSION(2, 76, 0)
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
static void use_malloc(void) {
  g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, TRUE);
}
G_GNUC_END_IGNORE_DEPRECATIONS

/* The choice is closed once GLib's own constructors have run. */
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = use_malloc;
#endif
