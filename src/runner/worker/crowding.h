#pragma once

/* Whether other programs have kept the worker's threads from the processor. */

#include <glib.h>

typedef struct {
  double clock_ms;
  double ran_ms, waited_ms; /* summed over its threads */
} KdCrowding;

KdCrowding kd_crowding_read(void);
/* The part of the wall time since `start` that was lost so. */
double kd_crowding_get_lost_ms(KdCrowding start);
