#pragma once

#include <glib.h>

/* Where the window keeps something about `key`, such as a project's path: a file in the folder
 * `kind` of the user's state. That folder is made, for the user alone. Free it. */
char *kd_state_get_path(const char *kind, const char *key);
