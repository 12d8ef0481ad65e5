/* Precompiled, and put ahead of each file of the libraries, most of which read GIO anyway. */

#include <glib.h>

/* clang-tidy would go through five cleanup functions for each of hundreds of types. */
#ifdef __clang_analyzer__
#undef _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS
#define _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS(Type, Parent, cleanup)                                  \
  typedef __typeof__(Type) *_GLIB_AUTOPTR_TYPENAME(Type);                                          \
  void _GLIB_AUTOPTR_FUNC_NAME(Type)(gpointer);
#endif

#include <gio/gio.h>
