/* The input's parts are what the tap leaves of a kernel, which is drafted into a project as if
 * every knob had passed its trials. The first is "C" for CUDA or another letter, and the kernel's
 * name. */

#include <glib/gstdio.h>

#include "capture/draft.h"
#include "fuzz.h"

enum { NAME, LAUNCH, SOURCE, OPTIONS, HEADERS, SECOND_LAUNCH, TYPES };
enum { N_REGIONS = 3, REGION_BYTES = 64 };

static void write_file(const char *snapshot, const char *name, GBytes *contents) {
  g_autofree char *path = g_build_filename(snapshot, name, NULL);
  g_free(folder_write(path, contents));
}

static void add_snapshot(KdCapturedKernel *kernel, const GPtrArray *parts, guint launch) {
  const char *name = launch == LAUNCH ? "0" : "1";
  char *folder = folder_get_path(name);
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  write_file(name, "launch.json", parts->pdata[launch]);
  write_file(name, "source", parts->pdata[SOURCE]);
  write_file(name, "options", parts->pdata[OPTIONS]);
  write_file(name, "headers", parts->pdata[HEADERS]);
  g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(REGION_BYTES), REGION_BYTES);
  write_file(name, "0.after", zeros);
  for (guint region = 0; region < N_REGIONS; region++) {
    g_autofree char *before = g_strdup_printf("%u.before", region);
    write_file(name, before, zeros);
  }
  g_ptr_array_add(kernel->snapshots, folder);
  g_array_append_vals(kernel->numbers, &(guint64){launch}, 1);
}

/* Gives the launches that the knobs lead to. */
static GArray *turn_knobs(const KdCaptureDraft *draft) {
  GArray *geometries = g_array_new(FALSE, FALSE, sizeof(KdGeometry));
  KdGeometry geometry = kd_knobs_get_baseline(draft);
  g_array_append_val(geometries, geometry);
  for (guint i = 0; i < draft->knobs->len; i++) {
    KdKnob *knob = draft->knobs->pdata[i];
    for (guint t = 0; t < knob->ties->len && knob->candidates->len && !knob->values->len; t++) {
      KdTie tie = g_array_index(knob->ties, KdTie, t);
      if (!kd_knob_turn(draft, knob, tie, g_array_index(knob->candidates, gint64, 0), &geometry))
        continue;
      knob->tie = tie;
      g_array_append_vals(knob->values, knob->candidates->data, 1);
      g_array_append_val(geometries, geometry);
    }
  }
  return geometries;
}

static void check_draft(KdCaptureDraft *draft, const char *types) {
  GError *error = NULL;
  g_autoptr(KdProject) G_GNUC_UNUSED asking = kd_capture_draft_ask_types(draft);
  kd_capture_draft_read(draft, *types ? types : NULL);
  g_autoptr(GArray) geometries = turn_knobs(draft);
  g_autoptr(KdProject) trial = kd_capture_draft_make_trial(draft, geometries, &error);
  if (!check_outcome(trial != NULL, &error))
    return;
  check_plan(trial);
  g_autoptr(KdProject) project = kd_capture_draft_finish(draft, &error);
  if (check_outcome(project != NULL, &error))
    check_plan(project);
}

void fuzz_capture(const char *data, gsize size) {
  g_autoptr(GPtrArray) parts = split_parts(data, size);
  g_autofree char *given = get_text(parts, NAME);
  /* An application's headers are copied from wherever they lie, and these are to stay inside. */
  if (parts->len <= HEADERS || !*given || memmem(data, size, "..", 2))
    return;
  g_autofree char *name = g_utf8_make_valid(given + 1, -1);
  g_autoptr(GPtrArray) snapshots = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint64));
  KdCapturedKernel kernel = {name, *given == 'C', .snapshots = snapshots, numbers};
  add_snapshot(&kernel, parts, LAUNCH);
  if (parts->len > SECOND_LAUNCH && g_bytes_get_size(parts->pdata[SECOND_LAUNCH]) > 0)
    add_snapshot(&kernel, parts, SECOND_LAUNCH);

  GError *error = NULL;
  g_autofree char *folder = folder_get_path("tap");
  g_autofree char *types = get_text(parts, TYPES);
  g_autoptr(KdCaptureDraft) draft =
      kd_capture_draft_new(&(KdCapture){&(KdCaptureRequest){0}, .folder = folder}, &kernel, &error);
  if (check_outcome(draft != NULL, &error))
    check_draft(draft, types);
}
