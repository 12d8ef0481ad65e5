/* Precompiled, and put ahead of each of the window's files, since reading these headers is most of
 * the work of compiling one. */

#include <glib.h>

/* clang-tidy would go through five cleanup functions for each of the toolkit's thousand types. */
#ifdef __clang_analyzer__
#undef _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS
#define _GLIB_DEFINE_AUTOPTR_CLEANUP_FUNCS(Type, Parent, cleanup)                                  \
  typedef __typeof__(Type) *_GLIB_AUTOPTR_TYPENAME(Type);                                          \
  void _GLIB_AUTOPTR_FUNC_NAME(Type)(gpointer);
#endif

#include <adwaita.h>
#include <gtksourceview/gtksource.h>
