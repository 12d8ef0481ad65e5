#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/compare/compare.h"
#include "cli/progress.h"
#include "cli/single.h"

typedef struct {
  KdProject *projects[2];
  GStrv settings[2];
  char *names[2];
  KdSize size; /* of a stored run; one among several comes first */
} Entries;

static void entries_clear(Entries *entries) {
  for (guint side = 0; side < 2; side++) {
    kd_project_free(entries->projects[side]);
    g_strfreev(entries->settings[side]);
    g_free(entries->names[side]);
  }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entries, entries_clear)

static GStrv join_settings(GStrv first, GStrv then) {
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  if (first)
    g_strv_builder_addv(all, (const char **)first);
  if (then)
    g_strv_builder_addv(all, (const char **)then);
  return g_strv_builder_end(all);
}

/* Data files are not stored with a run, so its project stands where the other side's does. */
static gboolean read_stored(Entries *entries, const KdCompareOrder *order, guint side,
                            GCancellable *interrupted, GError **error) {
  g_autoptr(KdRun) run = NULL;
  g_autoptr(KdStore) store = kd_compare_open_run(order, side, &run, interrupted, error);
  if (!store)
    return FALSE;
  g_auto(GStrv) winner = NULL;
  entries->projects[side] = kd_duel_load_stored(store, run, order->paths[!side], &winner, error);
  if (!entries->projects[side]) {
    g_prefix_error(error, "%s: ", order->paths[side]);
    return FALSE;
  }
  entries->names[side] = kd_compare_name_side(order, side, run);
  entries->settings[side] = join_settings(side == 0 ? winner : NULL, order->settings[side]);
  if (run->n_sizes > 1 || !entries->size.n_axes)
    entries->size = kd_run_get_size(run);
  return TRUE;
}

static gboolean read_side(Entries *entries, const KdCompareOrder *order, guint side,
                          GCancellable *interrupted, GError **error) {
  if (kd_compare_holds_results(order->paths[side]))
    return read_stored(entries, order, side, interrupted, error);
  entries->settings[side] = g_strdupv(order->settings[side]);
  gboolean is_one_project = g_str_equal(order->paths[0], order->paths[1]);
  entries->names[side] =
      is_one_project ? g_strdup(side ? "B" : "A") : kd_compare_name_side(order, side, NULL);
  return (side == 1 && is_one_project) ||
         (entries->projects[side] = kd_project_load(order->paths[side], error));
}

static cJSON *describe_side(const KdDuelSide *side, const char *name) {
  const KdResult *result = side->result;
  cJSON *json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "name", name);
  cJSON_AddItemToObject(json, "configuration",
                        kd_configuration_to_json(side->parameters, side->choices));
  if (!result)
    return json;
  cJSON_AddStringToObject(json, "status", kd_status_names[result->status]);
  if (result->message)
    cJSON_AddStringToObject(json, "message", result->message);
  if (isnan(result->time_ms.median))
    return json;
  cJSON_AddNumberToObject(json, "time_ms", result->time_ms.median);
  cJSON_AddNumberToObject(json, "time_low_ms", result->time_ms.low);
  cJSON_AddNumberToObject(json, "time_high_ms", result->time_ms.high);
  return json;
}

static void print_json(const KdDuel *duel, const char *const *names) {
  static const char *const verdicts[] = {"failed", "tie", "slower", "faster"};
  g_autoptr(cJSON) json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "verdict", verdicts[duel->verdict]);
  if (duel->verdict != KD_DUEL_FAILED) {
    cJSON_AddNumberToObject(json, "ratio", duel->ratio.median);
    cJSON_AddNumberToObject(json, "ratio_low", duel->ratio.low);
    cJSON_AddNumberToObject(json, "ratio_high", duel->ratio.high);
    cJSON_AddBoolToObject(json, "identical_builds", duel->has_identical_builds);
  }
  cJSON_AddNumberToObject(json, "rounds", duel->n_rounds);
  cJSON_AddStringToObject(json, "device", duel->device->name);
  cJSON_AddStringToObject(json, "compared_with",
                          duel->comparison == KD_COMPARED_WITH_ITSELF
                              ? "first"
                              : kd_comparison_names[duel->comparison]);
  cJSON_AddItemToObject(json, "first", describe_side(&duel->sides[0], names[0]));
  cJSON_AddItemToObject(json, "second", describe_side(&duel->sides[1], names[1]));
  kd_command_print_json(json);
}

static void print_text(const KdDuel *duel, const char *const *names) {
  g_autofree char *verdict = kd_duel_describe(duel, names);
  puts(verdict);
  for (guint i = 0; i < 2; i++) {
    const KdDuelSide *side = &duel->sides[i];
    KdSummary time = side->result->time_ms;
    g_autofree char *took = kd_text_from_interval(time.median, time.low, time.high);
    g_autofree char *configuration = kd_configuration_to_text(side->parameters, side->choices);
    printf("%s: %s  %s\n", names[i], took, configuration);
  }
  g_autofree char *method = kd_duel_describe_method(duel);
  puts(method);
}

static gboolean fail_with_side(const KdDuel *duel, const char *const *names, GError **error) {
  for (const KdDuelSide *side = duel->sides; side < duel->sides + 2; side++)
    if (side->result && side->result->status == KD_STATUS_COMPILE && side->result->compile_log)
      fprintf(stderr, "%s\n", side->result->compile_log);
  g_autofree char *cause = kd_duel_describe(duel, names);
  return kd_fail(error, KD_ERROR_DEVICE, "%s", cause);
}

/* A run may have been tuned at another size than its project names. */
static gboolean can_take_stored_size(const Entries *entries) {
  for (guint side = 0; side < 2; side++) {
    const KdProject *project = entries->projects[side];
    g_autoptr(KdProject) sized = project ? kd_project_at_size(project, entries->size, NULL) : NULL;
    if (project && !sized)
      return FALSE;
  }
  return TRUE;
}

gboolean kd_compare_head_to_head(const KdCompareOrder *order, GCancellable *interrupted,
                                 GError **error) {
  g_auto(Entries) entries = {0};
  if (!read_side(&entries, order, 0, interrupted, error) ||
      !read_side(&entries, order, 1, interrupted, error))
    return FALSE;
  KdDuelRequest request = {{entries.projects[0], entries.projects[1]},
                           {entries.settings[0], entries.settings[1]}};
  KdTuneOptions options = order->options;
  if (!options.size.n_axes && entries.size.n_axes && can_take_stored_size(&entries))
    options.size = entries.size;
  KdProgressLine line = {0};
  g_autoptr(KdDuel) duel =
      kd_duel_run(&request, &options, &kd_progress_line_observer, &line, interrupted, error);
  kd_progress_line_clear(&line);
  if (!duel)
    return FALSE;
  const char *const *names = (const char *const *)entries.names;
  if (order->as_json)
    print_json(duel, names);
  else if (duel->verdict != KD_DUEL_FAILED)
    print_text(duel, names);
  return duel->verdict != KD_DUEL_FAILED || fail_with_side(duel, names, error);
}
