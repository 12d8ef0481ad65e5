/* Precompiled, and put ahead of each of the window's files, since reading these headers is most of
 * the work of compiling one. */

#include "precompiled.h"

#include <adwaita.h>
#include <gtksourceview/gtksource.h>
