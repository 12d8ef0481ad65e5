#pragma once

#include <cJSON.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses one whole UTF-8 document. An error reads "line 3, column 7: ..."; the caller adds the
 * file's name. */
cJSON *kd_json_parse(const char *text, gsize length, GError **error);

/* The document as text, on one line unless `indented`. Free with g_free(). */
char *kd_json_print(const cJSON *json, gboolean indented);

/* A member by its exact name, or NULL. `object` may be NULL or no object. */
cJSON *kd_json_member(const cJSON *object, const char *name);

/* A member's value, or `fallback` if it is absent or of another type. */
const char *kd_json_string(const cJSON *object, const char *name, const char *fallback);
double kd_json_number(const cJSON *object, const char *name, double fallback);
