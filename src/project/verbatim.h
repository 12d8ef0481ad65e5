#pragma once

/* JSON that is written back as it was read: a number keeps its spelling in `valuestring`, since a
 * double can hold neither a 64-bit integer nor the difference between 1 and 1.0. */

#include "base/json.h"

/* As kd_json_parse(). */
cJSON *kd_verbatim_parse(const char *text, gsize length, GError **error);
/* Indented with two spaces, with a final newline. Free it. */
char *kd_verbatim_print(const cJSON *json);

/* The two below take a place, as kd_project_get() and kd_project_set() do. */
const cJSON *kd_verbatim_get(const cJSON *root, const char *place);
void kd_verbatim_set(cJSON *root, const char *place, cJSON *value);
