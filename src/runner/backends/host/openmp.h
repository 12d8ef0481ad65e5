#pragma once

/* OpenMP's settings belong to the calling thread, so one kernel's would reach the next. */

#include <glib.h>

typedef struct {
  int threads, schedule, chunk, is_dynamic, levels;
} KdOpenmpSettings;

typedef struct {
  void *library; /* NULL if it does not use OpenMP */
  KdOpenmpSettings defaults, own;
} KdOpenmp;

/* Call it just after loading a library. It ends as kd_openmp_leave() does. */
void kd_openmp_init(KdOpenmp *openmp, void *library);
/* Between these two, the settings are as the library last left them, and OpenMP's threads flush
 * subnormal numbers to zero if the caller does. */
void kd_openmp_enter(const KdOpenmp *openmp);
void kd_openmp_leave(KdOpenmp *openmp);
