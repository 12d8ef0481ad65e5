#include "project/verbatim.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#include "base/error.h"

enum { INDENT = 2 };

typedef struct {
  const char *at;
  const char *end;
  gboolean saw_nul; /* cJSON would cut the string there */
} Scanner;

static void skip_string(Scanner *scanner) {
  for (scanner->at++; *scanner->at != '"'; scanner->at++) {
    if (*scanner->at != '\\')
      continue;
    scanner->at++;
    scanner->saw_nul |= *scanner->at == 'u' && memcmp(scanner->at, "u0000", 5) == 0;
  }
  scanner->at++;
}

static void skip_to_number(Scanner *scanner) {
  while (scanner->at < scanner->end && *scanner->at != '-' && !g_ascii_isdigit(*scanner->at)) {
    if (*scanner->at == '"')
      skip_string(scanner);
    else
      scanner->at++;
  }
}

/* The tree and the text hold the numbers in the same order. */
static void keep_spellings(cJSON *json, Scanner *scanner) {
  if (cJSON_IsNumber(json)) {
    skip_to_number(scanner);
    const char *start = scanner->at;
    while (scanner->at < scanner->end && strchr("0123456789+-.eE", *scanner->at))
      scanner->at++;
    json->valuestring = g_strndup(start, scanner->at - start);
  }
  for (cJSON *child = json->child; child; child = child->next)
    keep_spellings(child, scanner);
}

cJSON *kd_verbatim_parse(const char *text, gsize length, GError **error) {
  g_autoptr(cJSON) json = kd_json_parse(text, length, error);
  if (!json)
    return NULL;
  Scanner scanner = {text, text + length};
  keep_spellings(json, &scanner);
  skip_to_number(&scanner);
  if (scanner.saw_nul) {
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("a string holds \\u0000; remove it"));
    return NULL;
  }
  return g_steal_pointer(&json);
}

static void print_leaf(GString *out, const cJSON *json) {
  g_autofree char *printed = NULL;
  if (!cJSON_IsNumber(json) || !json->valuestring)
    printed = kd_json_print(json, FALSE);
  g_string_append(out, printed ? printed : json->valuestring);
}

static void print_value(GString *out, const cJSON *json, int depth) {
  if (!json->child) {
    print_leaf(out, json);
    return;
  }
  gboolean is_object = cJSON_IsObject(json);
  g_string_append_c(out, is_object ? '{' : '[');
  for (const cJSON *child = json->child; child; child = child->next) {
    g_string_append_printf(out, "\n%*s", (depth + 1) * INDENT, "");
    if (is_object) {
      print_leaf(out, &(cJSON){.type = cJSON_String, .valuestring = child->string});
      g_string_append(out, ": ");
    }
    print_value(out, child, depth + 1);
    if (child->next)
      g_string_append_c(out, ',');
  }
  g_string_append_printf(out, "\n%*s%c", depth * INDENT, "", is_object ? '}' : ']');
}

char *kd_verbatim_print(const cJSON *json) {
  GString *out = g_string_new(NULL);
  print_value(out, json, 0);
  g_string_append_c(out, '\n');
  return g_string_free(out, FALSE);
}

/* Takes one step off `place`: a member's name, to be freed, or NULL and an index. */
static char *take_step(const char **place, int *index) {
  const char *start = *place;
  gboolean is_index = *start == '[';
  start += is_index || *start == '.';
  *place = start + strcspn(start, ".[");
  if (!is_index)
    return g_strndup(start, *place - start);
  *index = (int)strtol(start, NULL, 10);
  return NULL;
}

static cJSON *find_child(const cJSON *parent, const char *name, int index) {
  if (name)
    return kd_json_member(parent, name);
  return cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, index) : NULL;
}

const cJSON *kd_verbatim_get(const cJSON *root, const char *place) {
  while (root && *place) {
    int index = 0;
    g_autofree char *name = take_step(&place, &index);
    root = find_child(root, name, index);
  }
  return root;
}

/* Replaces `old`, which may be NULL, with `value`, which may be too. */
static void put_child(cJSON *parent, const char *name, cJSON *old, cJSON *value) {
  /* A repeated key would otherwise contradict the new value. */
  for (cJSON *other = name && old ? old->next : NULL, *next = NULL; other; other = next) {
    next = other->next;
    if (g_str_equal(other->string, name))
      cJSON_Delete(cJSON_DetachItemViaPointer(parent, other));
  }
  if (!value)
    cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
  else if (old && name)
    cJSON_ReplaceItemInObjectCaseSensitive(parent, name, value);
  else if (old)
    cJSON_ReplaceItemViaPointer(parent, old, value);
  else if (name)
    cJSON_AddItemToObject(parent, name, value);
  else
    cJSON_AddItemToArray(parent, value);
}

/* Gives raw and plain numbers the form that they will have once saved and loaded. */
static cJSON *read_back(cJSON *value) {
  g_autofree char *text = kd_verbatim_print(value);
  cJSON *reread = kd_verbatim_parse(text, strlen(text), NULL);
  cJSON_Delete(value);
  return reread ? reread : cJSON_CreateNull();
}

void kd_verbatim_set(cJSON *root, const char *place, cJSON *value) {
  g_return_if_fail(*place && *place != '[');
  if (!value && !kd_verbatim_get(root, place))
    return;
  for (cJSON *parent = root;;) {
    int index = 0;
    g_autofree char *name = take_step(&place, &index);
    cJSON *child = find_child(parent, name, index);
    if (!*place) {
      put_child(parent, name, child, value ? read_back(value) : NULL);
      return;
    }
    gboolean wants_array = *place == '[';
    if (!(wants_array ? cJSON_IsArray(child) : cJSON_IsObject(child))) {
      cJSON *made = wants_array ? cJSON_CreateArray() : cJSON_CreateObject();
      put_child(parent, name, child, made);
      child = made;
    }
    parent = child;
  }
}
