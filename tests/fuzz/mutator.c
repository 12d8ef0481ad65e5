/* Changing bytes mostly breaks JSON, so most mutations of a JSON part change one of its nodes. */

#include "fuzz.h"

size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed);

enum { NODE_MUTATIONS_IN_TEN = 8, MOST_GROWTH = 64 };

/* clang-format off */
static const char *const edges[] = {
    "0", "1", "-1", "2", "3", "0.5", "-0.0", "1e-320", "1e308", "1e999", "256", "2147483648",
    "4294967295", "4294967296", "9007199254740993", "18446744073709551615", "true", "false", "null",
    "[]", "{}", "[[]]", "[1, 2]", "\"\"", "\"nan\"", "\"inf\"", "\"-inf\"", "\"é\\n\"", "\"2**62\"",
    "\"2**64\"", "\"1e308\"", "\"-1\"", "\"0\"", "\"[]\"", "\"None\"", "\"'a'\"", "\"../tile.h\""};
/* clang-format on */

static guint pick(GRand *rand, guint count) {
  return g_rand_int_range(rand, 0, (gint32)count);
}

/* From the dictionary, whose lines are words in quotes. */
static const char *pick_word(GRand *rand) {
  static GStrv words;
  static guint count;
  if (!words) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(g_getenv("KDYNO_FUZZ_WORDS"), FALSE, NULL);
    g_autofree char *text =
        g_strndup(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    words = g_strsplit(text, "\"", -1);
    count = g_strv_length(words) / 2;
  }
  return words[2 * pick(rand, count) + 1];
}

/* Each node below `parent`, followed by its own parent. */
static void list_nodes(cJSON *parent, GPtrArray *pairs) {
  for (cJSON *node = parent->child; node; node = node->next) {
    g_ptr_array_add(pairs, node);
    g_ptr_array_add(pairs, parent);
    list_nodes(node, pairs);
  }
}

static cJSON *mutate_string(const char *text) {
  gsize length = strlen(text);
  g_autofree char *buffer = g_strndup(text, length + MOST_GROWTH);
  buffer[LLVMFuzzerMutate((guint8 *)buffer, length, length + MOST_GROWTH)] = '\0';
  return cJSON_CreateString(buffer);
}

static cJSON *make_value(GRand *rand, const cJSON *old, const cJSON *other) {
  switch (pick(rand, 4)) {
  case 0:
    return cJSON_CreateString(pick_word(rand));
  case 1:
    return cJSON_Duplicate(other, TRUE);
  case 2:
    return cJSON_IsString(old) ? mutate_string(old->valuestring) : cJSON_Duplicate(old, TRUE);
  default:
    return cJSON_CreateRaw(edges[pick(rand, G_N_ELEMENTS(edges))]);
  }
}

/* Adds a sibling to a node, replaces it or removes it. */
static void mutate_node(GRand *rand, const GPtrArray *pairs) {
  guint at = 2 * pick(rand, pairs->len / 2);
  cJSON *node = pairs->pdata[at];
  cJSON *parent = pairs->pdata[at + 1];
  cJSON *value = make_value(rand, node, pairs->pdata[2 * pick(rand, pairs->len / 2)]);
  guint action = pick(rand, 8);
  if (action < 3) {
    cJSON_AddItemToObject(parent, pick_word(rand), value);
  } else if (action < 7) {
    cJSON_free(value->string);
    value->string = g_steal_pointer(&node->string);
    cJSON_ReplaceItemViaPointer(parent, node, value);
  } else {
    cJSON_Delete(value);
    cJSON_Delete(cJSON_DetachItemViaPointer(parent, node));
  }
}

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
  gsize start = pick(rand, size + 1);
  gsize end = start;
  while (start > 0 && data[start - 1] != PART_SEPARATOR)
    start--;
  while (end < size && data[end] != PART_SEPARATOR)
    end++;
  g_autoptr(cJSON) json = NULL;
  if (start < end && data[start] == '{' && pick(rand, 10) < NODE_MUTATIONS_IN_TEN)
    json = cJSON_ParseWithLength((char *)data + start, end - start);
  if (!json || !json->child)
    return LLVMFuzzerMutate(data, size, max_size);

  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  list_nodes(json, pairs);
  mutate_node(rand, pairs);
  g_autofree char *text = kd_json_print(json, FALSE);
  gsize length = strlen(text);
  if (size - (end - start) + length > max_size)
    return LLVMFuzzerMutate(data, size, max_size);
  memmove(data + start + length, data + end, size - end);
  memcpy(data + start, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
  return size - (end - start) + length;
}
