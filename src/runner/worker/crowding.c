#include "runner/worker/crowding.h"

#include "runner/backends/backend.h"

/* With this share of the cores, it is the kernel's own threads that wait for each other. */
static const double SATURATED = 0.75;

/* The kernel's Documentation/scheduler/sched-stats.rst has the format: both are nanoseconds. */
KdCrowding kd_crowding_read(void) {
  KdCrowding now = {kd_clock_ms()};
  g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
  for (const char *name; threads && (name = g_dir_read_name(threads));) {
    g_autofree char *path = g_build_filename("/proc/self/task", name, "schedstat", NULL);
    g_autofree char *text = NULL;
    char *rest = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
      continue;
    now.ran_ms += g_ascii_strtod(text, &rest) / 1e6;
    now.waited_ms += g_ascii_strtod(rest, NULL) / 1e6;
  }
  return now;
}

double kd_crowding_get_lost_ms(KdCrowding start) {
  KdCrowding now = kd_crowding_read();
  double wall_ms = now.clock_ms - start.clock_ms;
  double ran_ms = now.ran_ms - start.ran_ms, waited_ms = now.waited_ms - start.waited_ms;
  if (ran_ms <= 0 || waited_ms <= 0 || ran_ms > SATURATED * kd_count_usable_cores() * wall_ms)
    return 0;
  return MIN(waited_ms, wall_ms * waited_ms / (ran_ms + waited_ms));
}
