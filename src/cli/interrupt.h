#pragma once

#include <gio/gio.h>

/* A cancellable that SIGINT and SIGTERM cancel. A second signal ends the program at once. */
GCancellable *kd_interrupt_watch(void);
