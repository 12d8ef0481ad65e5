/* The input's parts are messages of either direction. If the first is a greeting, they are also a
 * runner's side of a whole run. */

#include "fuzz.h"
#include "model/npy.h"
#include "protocol/message.h"

static void check_round_trip(const KdMessage *message) {
  g_autofree char *line = kd_message_encode(message->kind, message->id, message->body);
  g_auto(KdMessage) read = {0};
  g_autoptr(GError) error = NULL;
  kd_message_decode(line, strlen(line), &read, &error);
  g_assert_no_error(error);
  g_autofree char *again = kd_message_encode(read.kind, read.id, read.body);
  g_assert_cmpstr(again, ==, line);
}

/* Arrays travel as .npy files. A part that is no message is tried as one, free of Base64. */
static void check_array(GBytes *file) {
  GError *error = NULL;
  KdNpy npy;
  if (!check_outcome(kd_npy_parse(file, &npy, &error), &error) || npy.count == 0)
    return;
  g_auto(KdValue) last = kd_npy_load(file, &npy, npy.count - 1);
  g_assert_true(kd_value_is_number(&last));
}

void fuzz_protocol(const char *data, gsize size) {
  g_autoptr(GPtrArray) parts = split_parts(data, size);
  g_autoptr(GArray) messages = g_array_new(FALSE, FALSE, sizeof(KdMessage));
  g_array_set_clear_func(messages, (GDestroyNotify)kd_message_clear);
  for (guint i = 0; i < parts->len; i++) {
    GError *error = NULL;
    KdMessage message;
    gsize length = 0;
    const char *line = g_bytes_get_data(parts->pdata[i], &length);
    if (!check_outcome(kd_message_decode(line ? line : "", length, &message, &error), &error)) {
      check_array(parts->pdata[i]);
      continue;
    }
    check_round_trip(&message);
    g_array_append_val(messages, message);
  }
  if (messages->len > 1 && g_array_index(messages, KdMessage, 0).kind == KD_MESSAGE_HELLO)
    converse(messages);
}
