#pragma once

#include <glib.h>

/* Collects every child of this process, and adopts the descendants whose parents die. */
gboolean kd_reaper_start(GError **error);
/* Kills and collects whatever descendants remain. A guardian is awaited, but not killed. */
void kd_reaper_stop(void);

/* Calls `exited` with the wait status of the child `pid`, which leads a process group. The rest of
 * that group is gone by then. */
typedef void (*KdExited)(int status, gpointer data);
void kd_reaper_watch(GPid pid, KdExited exited, gpointer data);
/* Unless `exited` has been called, forgets it, kills the group and waits for it to go. */
void kd_reaper_end_group(GPid pid);
