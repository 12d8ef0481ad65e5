#pragma once

/* Where cached builds lie, and how many are kept. */

#include <glib.h>

/* In bytes; 0 if the cache is turned off. */
guint64 kd_cache_get_capacity(void);
/* The folder, or an entry in it. Free it. */
char *kd_cache_get_path(const char *key);
/* Removes the least recently used entries that exceed the capacity. */
void kd_cache_trim(void);
