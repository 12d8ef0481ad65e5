#include "runner/backends/host/openmp.h"

#include <dlfcn.h>
#include <float.h>

enum { PAUSE_SOFT = 1 }; /* omp_pause_soft */

static int get(void *library, const char *name) {
  int (*function)(void) = dlsym(library, name);
  return function ? function() : 0;
}

static void set(void *library, const char *name, int value) {
  void (*function)(int) = dlsym(library, name);
  if (function)
    function(value);
}

static KdOpenmpSettings read_settings(void *library) {
  KdOpenmpSettings settings = {.threads = get(library, "omp_get_max_threads"),
                               .is_dynamic = get(library, "omp_get_dynamic"),
                               .levels = get(library, "omp_get_max_active_levels")};
  void (*get_schedule)(int *, int *) = dlsym(library, "omp_get_schedule");
  if (get_schedule)
    get_schedule(&settings.schedule, &settings.chunk);
  return settings;
}

static void apply(void *library, const KdOpenmpSettings *settings) {
  set(library, "omp_set_num_threads", settings->threads);
  set(library, "omp_set_dynamic", settings->is_dynamic);
  set(library, "omp_set_max_active_levels", settings->levels);
  void (*set_schedule)(int, int) = dlsym(library, "omp_set_schedule");
  if (set_schedule)
    set_schedule(settings->schedule, settings->chunk);
}

static gpointer read_defaults(gpointer data) {
  KdOpenmp *openmp = data;
  openmp->defaults = read_settings(openmp->library);
  return NULL;
}

void kd_openmp_init(KdOpenmp *openmp, void *library) {
  if (!library || !dlsym(library, "omp_get_max_threads"))
    return;
  openmp->library = library;
  /* A new thread has them even if the library's constructors have changed this one's. */
  g_thread_join(g_thread_new("kdyno-openmp", read_defaults, openmp));
  kd_openmp_leave(openmp);
}

static gboolean flushes_subnormals(void) {
  volatile float least = FLT_MIN;
  volatile float half = least / 2;
  return half == 0;
}

static void do_nothing(void *data) {}

/* GCC's threads keep the floating-point mode that they were started in. Pausing ends them, and an
 * empty parallel region starts others before the timing does. */
static void match_threads_to_float_mode(void *library) {
  static gboolean threads_flush;
  if (threads_flush == flushes_subnormals())
    return;
  threads_flush = !threads_flush;
  set(library, "omp_pause_resource_all", PAUSE_SOFT);
  void (*run_region)(void (*)(void *), void *, unsigned, unsigned) =
      dlsym(library, "GOMP_parallel");
  if (run_region)
    run_region(do_nothing, NULL, 0, 0);
}

void kd_openmp_enter(const KdOpenmp *openmp) {
  if (!openmp->library)
    return;
  apply(openmp->library, &openmp->own);
  match_threads_to_float_mode(openmp->library);
}

void kd_openmp_leave(KdOpenmp *openmp) {
  if (!openmp->library)
    return;
  openmp->own = read_settings(openmp->library);
  apply(openmp->library, &openmp->defaults);
}
