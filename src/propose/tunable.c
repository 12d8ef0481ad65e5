#include "propose/tunable.h"

#include "source/code.h"
#include "source/set-values.h"

#define INTEGER "\\(?\\s*(0[xX][[:xdigit:]]{1,8}|\\d{1,9}|true|false)[uUlL]*\\s*\\)?"

void kd_tunable_free(KdTunable *constant) {
  g_free(constant->name);
  g_free(constant->values);
  g_free(constant);
}

char *kd_tunable_spread(gint64 usual, gint64 least, gint64 most) {
  enum { SPREAD = 4 };
  if (usual <= 0)
    return g_strdup_printf("[%" G_GINT64_FORMAT ", 1]", usual);
  gint64 value = usual;
  while (value % 2 == 0 && value * SPREAD > usual && value / 2 >= least)
    value /= 2;
  GString *text = g_string_new("[");
  for (; value <= usual || value <= MIN(usual * SPREAD, most); value *= 2)
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, text->len > 1 ? ", " : "", value);
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}

cJSON *kd_tunable_to_json(const char *name, const char *values, gint64 usual) {
  cJSON *parameter = cJSON_CreateObject();
  cJSON_AddStringToObject(parameter, "Name", name);
  cJSON_AddStringToObject(parameter, "Type", "int");
  cJSON_AddStringToObject(parameter, "Values", values);
  cJSON_AddNumberToObject(parameter, "Default", (double)usual);
  return parameter;
}

/* The pattern's first group, and where the match ends. */
static char *search(const char *pattern, const char *code, int *end) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!regex || !g_regex_match(regex, code, 0, &match))
    return NULL;
  g_match_info_fetch_pos(match, 0, NULL, end);
  return g_match_info_fetch(match, 1);
}

static KdTunable *make(const char *name, guint line, const char *number) {
  gboolean is_switch = g_ascii_isalpha(*number);
  gint64 value = is_switch ? *number == 't' : g_ascii_strtoll(number, NULL, 0);
  KdTunable constant = {g_strdup(name), line, value,
                        kd_tunable_spread(is_switch ? 0 : value, 1, G_MAXINT32)};
  return g_memdup2(&constant, sizeof constant);
}

KdTunable *kd_tunable_find(const char *text, KdLanguage language, const char *name) {
  gboolean is_fortran = kd_language_has_syntax(language, KD_SYNTAX_FORTRAN);
  if (kd_language_has_syntax(language, KD_SYNTAX_PTX) || kd_language_is_python(language) ||
      !g_regex_match_simple("\\A[A-Za-z_][A-Za-z0-9_]*\\z", name, G_REGEX_RAW, 0))
    return NULL;
  int end = 0;
  g_autoptr(GArray) sets = kd_set_values_find(text, is_fortran, KD_STRV(name));
  for (guint i = 0; i < sets->len; i++) {
    const KdSetValue *set = &g_array_index(sets, KdSetValue, i);
    g_autofree char *value = g_strndup(text + set->start, set->end - set->start);
    g_autofree char *number = search("\\A" INTEGER "\\z", value, &end);
    if (number)
      return make(name, set->line, number);
  }
  g_autofree char *unwrapped = kd_code_unwrap(text);
  g_autofree char *code = kd_code_strip(unwrapped, is_fortran);
  g_autofree char *as_default =
      g_strdup_printf("^[ \\t]*#[ \\t]*define[ \\t]+%s[ \\t]+" INTEGER "(?=[ \\t\\r]*$)", name);
  g_autofree char *number = search(as_default, code, &end);
  if (number)
    return make(name, 1 + kd_code_count_lines(text, 0, end), number);
  g_autofree char *in_template = g_strdup_printf(
      "\\btemplate\\s*<[^<>;{]*?\\b(?!typename|class)(\\w+)\\s+%s(?=\\s*[,>])", name);
  g_autofree char *type = search(in_template, code, &end);
  if (!type)
    return NULL;
  KdTunable *constant =
      make(name, 1 + kd_code_count_lines(text, 0, end), g_str_equal(type, "bool") ? "false" : "4");
  constant->is_template = TRUE;
  return constant;
}

gboolean kd_tunable_make_parameter(const KdTunable *constant, KdProject *project) {
  const cJSON *parameters = kd_project_get(project, "ConfigurationSpace.TuningParameters");
  const cJSON *item;
  cJSON_ArrayForEach (item, parameters)
    if (g_str_equal(kd_json_string(item, "Name", ""), constant->name))
      return FALSE;
  g_autofree char *place =
      g_strdup_printf("ConfigurationSpace.TuningParameters[%d]", cJSON_GetArraySize(parameters));
  kd_project_set(project, place,
                 kd_tunable_to_json(constant->name, constant->values, constant->value));
  return TRUE;
}
