#include "capture/launch.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "plan/launch.h"

static void clear_argument(gpointer argument) {
  g_bytes_unref(((KdCapturedArgument *)argument)->value);
}

void kd_captured_launch_free(KdCapturedLaunch *launch) {
  g_free(launch->folder);
  g_free(launch->build);
  g_array_unref(launch->arguments);
  g_array_unref(launch->pointers);
  g_array_unref(launch->regions);
  g_free(launch);
}

char *kd_captured_launch_read_file(const KdCapturedLaunch *launch, const char *name, gsize *size) {
  g_autofree char *path = g_build_filename(launch->folder, name, NULL);
  char *contents = NULL;
  g_file_get_contents(path, &contents, size, NULL);
  return contents;
}

char *kd_captured_launch_locate(const KdCapturedLaunch *launch, guint region, gboolean is_after) {
  return g_strdup_printf("%s/%u.%s", launch->folder, region, is_after ? "after" : "before");
}

gboolean kd_captured_launch_changes(const KdCapturedLaunch *launch, guint region) {
  g_autofree char *path = kd_captured_launch_locate(launch, region, TRUE);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static guint64 read_count(const cJSON *number) {
  return cJSON_IsNumber(number) ? (guint64)CLAMP(number->valuedouble, 0, KD_LARGEST_EXTENT) : 0;
}

static guint64 read_member(const cJSON *object, const char *name) {
  return read_count(kd_json_member(object, name));
}

static void read_axes(const cJSON *json, const char *name, guint64 sizes[KD_AXES]) {
  for (int axis = 0; axis < KD_AXES; axis++)
    sizes[axis] = read_count(cJSON_GetArrayItem(kd_json_member(json, name), axis));
}

static KdCapturedArgument read_argument(const cJSON *json) {
  KdCapturedArgument argument = {read_member(json, "size")};
  const char *hex = kd_json_string(json, "hex", "");
  if (!*hex || strlen(hex) != 2 * argument.size)
    return argument;
  guint8 *bytes = g_malloc(argument.size);
  for (gsize i = 0; i < argument.size; i++)
    bytes[i] = 16 * g_ascii_xdigit_value(hex[2 * i]) + g_ascii_xdigit_value(hex[2 * i + 1]);
  argument.value = g_bytes_new_take(bytes, argument.size);
  return argument;
}

static gboolean is_in_place(const KdCapturedLaunch *launch, const KdCapturedPointer *pointer) {
  if (pointer->argument >= launch->arguments->len || pointer->region >= launch->regions->len)
    return FALSE;
  const KdCapturedArgument *holder =
      &g_array_index(launch->arguments, KdCapturedArgument, pointer->argument);
  return holder->value && pointer->at + sizeof(guint64) <= holder->size;
}

static gboolean read_json(KdCapturedLaunch *launch, const cJSON *json) {
  launch->build = g_strdup(kd_json_string(json, "build", ""));
  read_axes(json, "threads", launch->threads);
  read_axes(json, "block", launch->block);
  read_axes(json, "offset", launch->offset);
  read_axes(json, "cluster", launch->cluster);
  launch->shared_bytes = read_member(json, "shared");
  launch->is_cooperative = read_member(json, "cooperative") != 0;
  launch->is_linked = read_member(json, "linked") != 0;
  launch->has_automatic_block = launch->block[0] == 0;
  gboolean is_sound = TRUE;
  for (guint axis = 0; axis < KD_AXES; axis++) {
    launch->block[axis] = MAX(launch->block[axis], 1);
    launch->groups[axis] = (launch->threads[axis] + launch->block[axis] - 1) / launch->block[axis];
    is_sound &= launch->groups[axis] > 0;
  }
  const cJSON *item;
  cJSON_ArrayForEach (item, kd_json_member(json, "arguments")) {
    KdCapturedArgument argument = read_argument(item);
    g_array_append_val(launch->arguments, argument);
  }
  cJSON_ArrayForEach (item, kd_json_member(json, "regions"))
    g_array_append_vals(launch->regions, &(guint64){read_count(item)}, 1);
  cJSON_ArrayForEach (item, kd_json_member(json, "pointers")) {
    KdCapturedPointer pointer = {read_member(item, "argument"), read_member(item, "at"),
                                 read_member(item, "region"), read_member(item, "offset")};
    is_sound &= is_in_place(launch, &pointer);
    g_array_append_val(launch->pointers, pointer);
  }
  return is_sound;
}

KdCapturedLaunch *kd_captured_launch_read(const char *folder, guint64 number, GError **error) {
  g_autoptr(KdCapturedLaunch) launch = g_new(KdCapturedLaunch, 1);
  *launch = (KdCapturedLaunch){g_strdup(folder), number,
                               .arguments = g_array_new(FALSE, FALSE, sizeof(KdCapturedArgument)),
                               .pointers = g_array_new(FALSE, FALSE, sizeof(KdCapturedPointer)),
                               .regions = g_array_new(FALSE, FALSE, sizeof(guint64))};
  g_array_set_clear_func(launch->arguments, clear_argument);
  gsize size = 0;
  g_autofree char *text = kd_captured_launch_read_file(launch, "launch.json", &size);
  g_autoptr(cJSON) json = text ? kd_json_parse(text, size, NULL) : NULL;
  if (json && read_json(launch, json))
    return g_steal_pointer(&launch);
  g_set_error_literal(error, KD_ERROR, KD_ERROR_OUTPUT,
                      _("Its captured data was removed or damaged while the application ran."));
  return NULL;
}

gboolean kd_captured_launches_differ_in_size(const KdCapturedLaunch *a, const KdCapturedLaunch *b) {
  gboolean fit = g_str_equal(a->build, b->build) && a->arguments->len == b->arguments->len &&
                 a->pointers->len == b->pointers->len && a->regions->len == b->regions->len &&
                 a->has_automatic_block == b->has_automatic_block &&
                 memcmp(a->block, b->block, sizeof a->block) == 0 &&
                 memcmp(a->groups, b->groups, sizeof a->groups) != 0;
  for (guint i = 0; fit && i < a->arguments->len; i++) {
    const KdCapturedArgument *one = &g_array_index(a->arguments, KdCapturedArgument, i);
    const KdCapturedArgument *other = &g_array_index(b->arguments, KdCapturedArgument, i);
    fit = !one->value == !other->value && (!one->value || one->size == other->size);
  }
  for (guint i = 0; fit && i < a->pointers->len; i++) {
    const KdCapturedPointer *one = &g_array_index(a->pointers, KdCapturedPointer, i);
    const KdCapturedPointer *other = &g_array_index(b->pointers, KdCapturedPointer, i);
    fit = one->argument == other->argument && one->at == other->at &&
          one->region == other->region && !one->offset == !other->offset;
  }
  return fit;
}
