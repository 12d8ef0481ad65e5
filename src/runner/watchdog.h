#pragma once

#include <glib.h>

/* A worker tells its supervisor, through shared memory, how long the step it is about to take may
 * last. The supervisor ends a worker that overstays, with its whole process group. */

typedef enum {
  KD_STEP_IDLE,    /* no limit */
  KD_STEP_PREPARE, /* our own work or the driver's: a death here is not the kernel's doing */
  KD_STEP_COMPILE, /* also loading, and a driver's compiling at first launch */
  KD_STEP_LAUNCH,
} KdStep;

/* Worker side. Costs a clock reading and two stores, and does nothing outside a worker. */
void kd_watchdog_enter(KdStep step, double limit_s);
