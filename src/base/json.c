#include "base/json.h"

#include <glib/gi18n.h>

#include "base/error.h"

static void fail_at(const char *text, const char *place, const char *cause, GError **error) {
  guint line = 1;
  guint column = 1;
  for (const char *c = text; c < place; c++) {
    if (*c == '\n') {
      line++;
      column = 1;
    } else if ((*c & 0xc0) != 0x80) {
      column++;
    }
  }
  g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("line %u, column %u: %s"), line, column, cause);
}

static const char *skip_space(const char *from, const char *end) {
  while (from < end && g_ascii_isspace(*from))
    from++;
  return from;
}

cJSON *kd_json_parse(const char *text, gsize length, GError **error) {
  const char *end = text + length;
  const char *stop = NULL;
  if (!g_utf8_validate_len(text, length, &stop)) {
    fail_at(text, stop, _("this is not UTF-8 text; save the file as UTF-8"), error);
    return NULL;
  }
  if (skip_space(text, end) == end) {
    fail_at(text, end, _("there is no JSON here, only blank space"), error);
    return NULL;
  }
  g_autoptr(cJSON) json = cJSON_ParseWithLengthOpts(text, length, &stop, FALSE);
  if (!json && *stop == '\\') {
    fail_at(text, stop, _("not valid JSON; write a backslash as \\\\, and separate folders with /"),
            error);
    return NULL;
  }
  if (!json) {
    fail_at(text, stop,
            _("not valid JSON; look for a missing or extra comma, quote or bracket, a comment, or "
              "nesting over 1000 deep"),
            error);
    return NULL;
  }
  stop = skip_space(stop, end);
  if (stop < end) {
    fail_at(text, stop, _("more text follows the end of the JSON document"), error);
    return NULL;
  }
  return g_steal_pointer(&json);
}

char *kd_json_print(const cJSON *json, gboolean indented) {
  /* cJSON and GLib both allocate with malloc. */
  return indented ? cJSON_Print(json) : cJSON_PrintUnformatted(json);
}

cJSON *kd_json_member(const cJSON *object, const char *name) {
  return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const char *kd_json_string(const cJSON *object, const char *name, const char *fallback) {
  const cJSON *member = kd_json_member(object, name);
  return cJSON_IsString(member) ? member->valuestring : fallback;
}

double kd_json_number(const cJSON *object, const char *name, double fallback) {
  const cJSON *member = kd_json_member(object, name);
  return cJSON_IsNumber(member) ? member->valuedouble : fallback;
}
