#pragma once

#include <adwaita.h>

/* What the window shows with no project: Open, and the examples. Choosing one activates
 * win.open-example with the path of its project. */
#define KD_TYPE_WELCOME (kd_welcome_get_type())
G_DECLARE_FINAL_TYPE(KdWelcome, kd_welcome, KD, WELCOME, AdwBin)

/* The same examples as a menu, which fills once they have been read. */
GMenuModel *kd_welcome_get_menu(KdWelcome *welcome);
