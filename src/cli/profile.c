#include <errno.h>
#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "cli/progress.h"
#include "cli/single.h"

enum { LABEL_WIDTH = 26, VALUE_WIDTH = 20 };

/* NULL if there is none to keep. */
static char *name_report(const KdProfile *profile, const char *folder) {
  const char *name = profile->is_winner ? "winner" : profile->is_baseline ? "default" : "chosen";
  return profile->report ? g_strdup_printf("%s/%s.ncu-rep", folder, name) : NULL;
}

static gboolean save_reports(const GPtrArray *profiles, const char *folder, GError **error) {
  for (guint i = 0; i < profiles->len; i++) {
    const KdProfile *profile = profiles->pdata[i];
    g_autofree char *path = name_report(profile, folder);
    if (!path && profile->result->status == KD_STATUS_CORRECT)
      return kd_fail(error, KD_ERROR_INPUT, _("Only CUDA kernels have reports to save."));
    if (path && g_mkdir_with_parents(folder, 0777) != 0)
      return kd_fail(error, KD_ERROR_OUTPUT, _("Cannot make the folder %s: %s"), folder,
                     g_strerror(errno));
    if (path && !g_file_set_contents(path, g_bytes_get_data(profile->report, NULL),
                                     (gssize)g_bytes_get_size(profile->report), error))
      return FALSE;
  }
  return TRUE;
}

static cJSON *describe(const KdProfile *profile, const char *folder) {
  const KdResult *result = profile->result;
  cJSON *json = cJSON_CreateObject();
  cJSON_AddItemToObject(json, "configuration",
                        kd_configuration_to_json(profile->parameters, result->choices));
  cJSON_AddBoolToObject(json, "is_winner", profile->is_winner);
  cJSON_AddBoolToObject(json, "is_default", profile->is_baseline);
  /* Nothing was compared, so "correct" would say too much. */
  cJSON_AddStringToObject(json, "status",
                          result->status == KD_STATUS_CORRECT ? "profiled"
                                                              : kd_status_names[result->status]);
  if (result->message)
    cJSON_AddStringToObject(json, "message", result->message);
  if (profile->tool)
    cJSON_AddStringToObject(json, "tool", profile->tool);
  cJSON_AddBoolToObject(json, "stored", profile->stored != NULL);
  cJSON *counters = cJSON_AddObjectToObject(json, "counters");
  for (guint i = 0; i < result->figures->len; i++) {
    const KdFigure *figure = result->figures->pdata[i];
    cJSON_AddNumberToObject(counters, figure->name, figure->value);
  }
  const KdFigure *stall = kd_figures_find_main_stall(result->figures);
  if (stall)
    cJSON_AddStringToObject(json, "main_stall", stall->name);
  g_autofree char *path = name_report(profile, folder);
  if (path)
    cJSON_AddStringToObject(json, "report", path);
  return json;
}

static void print_json(const GPtrArray *profiles, const char *folder) {
  g_autoptr(cJSON) json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "device", ((KdProfile *)profiles->pdata[0])->device->name);
  cJSON *list = cJSON_AddArrayToObject(json, "profiles");
  for (guint i = 0; i < profiles->len; i++)
    cJSON_AddItemToArray(list, describe(profiles->pdata[i], folder));
  kd_command_print_json(json);
}

/* printf() would count bytes. */
static int count_padding(const char *text, int width) {
  return MAX(width - (int)g_utf8_strlen(text, -1), 1);
}

static void print_value(const char *text) {
  printf("%*s%s", count_padding(text, VALUE_WIDTH), "", text);
}

static char *format_counter(KdUnit unit, double value) {
  if (isnan(value))
    return g_strdup("-");
  if (unit == KD_UNIT_SHARE)
    return g_strdup_printf("%.1f%%", 100 * value);
  return g_strdup_printf("%.*f", unit == KD_UNIT_COUNT ? 0 : 2, value);
}

static void print_table(const GPtrArray *profiles, const GPtrArray *names) {
  printf("\n%*s", LABEL_WIDTH, "");
  for (guint i = 0; i < profiles->len; i++) {
    g_autofree char *title = kd_profile_get_title(profiles->pdata[i], i);
    print_value(title);
  }
  for (guint row = 0; row < names->len; row++) {
    KdFigureInfo info = kd_figure_describe(names->pdata[row]);
    printf("\n%s%*s", info.label, count_padding(info.label, LABEL_WIDTH), "");
    for (guint i = 0; i < profiles->len; i++) {
      const GPtrArray *figures = ((const KdProfile *)profiles->pdata[i])->result->figures;
      g_autofree char *text = format_counter(info.unit, kd_figures_get(figures, info.name));
      print_value(text);
    }
  }
  putchar('\n');
}

static void print_text(const GPtrArray *profiles) {
  printf(_("Device: %s\n"), ((KdProfile *)profiles->pdata[0])->device->name);
  for (guint i = 0; i < profiles->len; i++) {
    const KdProfile *profile = profiles->pdata[i];
    g_autofree char *title = kd_profile_get_title(profile, i);
    g_autofree char *name = kd_configuration_to_text(profile->parameters, profile->result->choices);
    g_autofree char *stall = kd_profile_word_stall(profile);
    printf("%s: %s\n", title, name);
    if (stall)
      printf("  %s\n", stall);
  }
  g_autoptr(GPtrArray) names = kd_profiles_list_counters(profiles);
  if (names->len > 0)
    print_table(profiles, names);
}

static gboolean conclude(const GPtrArray *profiles, GError **error) {
  for (guint i = 0; i < profiles->len; i++) {
    KdResult *result = ((const KdProfile *)profiles->pdata[i])->result;
    if (result->status != KD_STATUS_CORRECT)
      return kd_single_conclude(&(KdSingle){.result = result}, error);
  }
  return TRUE;
}

gboolean kd_command_profile(GStrv *argv, GCancellable *interrupted, GError **error) {
  static const KdUsage usage = {
      .operand = N_("PROJECT"),
      .summary = N_("Reads hardware counters for the stored winner and the default, or for the "
                    "configuration\nthat --set names, and adds them to the stored results. CUDA "
                    "needs Nsight Compute’s ncu."),
      .details = N_("Example:\n  kdyno profile matmul.json --set tile_size_x=4 --save reports"),
  };
  g_auto(KdTuneOptions) options = {0};
  g_auto(KdSingleRequest) named = {0};
  g_autofree char *folder = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {
      {"results", 0, 0, G_OPTION_ARG_FILENAME, &options.results_path,
       N_("Where results are kept (default: beside the project)"), N_("FILE")},
      {"save", 0, 0, G_OPTION_ARG_FILENAME, &folder,
       N_("Save Nsight Compute’s full reports in DIR"), N_("DIR")},
      {0},
  };
  if (!kd_single_parse(argv, &usage, entries, &options, &named, &as_json, error))
    return FALSE;
  g_autoptr(KdProject) project = kd_command_load_project((*argv)[1], error);
  if (!project)
    return FALSE;
  g_auto(KdProfileRequest) request = {g_ptr_array_new(), .wants_reports = folder != NULL};
  if (named.settings)
    g_ptr_array_add(request.configurations, named.settings);
  KdProgressLine line = {0};
  g_autoptr(GPtrArray) profiles = kd_profile_run(
      project, &options, &request, &kd_progress_line_observer, &line, interrupted, error);
  kd_progress_line_clear(&line);
  if (!profiles)
    return FALSE;
  if (as_json)
    print_json(profiles, folder);
  else
    print_text(profiles);
  return (!folder || save_reports(profiles, folder, error)) && conclude(profiles, error);
}
