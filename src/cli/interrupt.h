#pragma once

#include <gio/gio.h>

/* A cancellable that SIGINT, SIGTERM and SIGHUP cancel. A second SIGINT or SIGTERM ends the
 * program at once. */
GCancellable *kd_interrupt_watch(void);
