#pragma once

#include <gio/gio.h>

/* The application's settings, borrowed. NULL if their schema cannot be found. */
GSettings *kd_preferences_get(void);
