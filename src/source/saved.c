#include "source/saved.h"

#include <glib/gi18n.h>

#include "base/error.h"

static gboolean starts_with(GBytes *bytes, const char *mark) {
  return g_bytes_get_size(bytes) >= strlen(mark) &&
         memcmp(g_bytes_get_data(bytes, NULL), mark, strlen(mark)) == 0;
}

GBytes *kd_saved_source_tidy(GBytes *saved) {
  const char *mark = "\xEF\xBB\xBF";
  gsize skipped = starts_with(saved, mark) ? strlen(mark) : 0;
  gsize size = g_bytes_get_size(saved) - skipped;
  const char *data = size ? (const char *)g_bytes_get_data(saved, NULL) + skipped : "";
  if (!memchr(data, '\r', size) || memchr(data, '\0', size))
    return g_bytes_new_from_bytes(saved, skipped, size);
  char *text = g_strndup(data, size);
  for (char *at = text; *at; at++)
    if (*at == '\r' && at[1] != '\n')
      *at = '\n';
  return g_bytes_new_take(text, size);
}

gboolean kd_saved_source_gives(GBytes *saved, GBytes *tidied) {
  g_autoptr(GBytes) made = kd_saved_source_tidy(saved);
  return g_bytes_equal(made, tidied);
}

gboolean kd_saved_source_check_encoding(GBytes *saved, const char *name, GError **error) {
  return !(starts_with(saved, "\xff\xfe") || starts_with(saved, "\xfe\xff")) ||
         kd_fail(error, KD_ERROR_INPUT, _("%s is UTF-16 text; save it as UTF-8"), name);
}

char *kd_saved_source_to_string(GBytes *bytes) {
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  char *text = g_malloc0(size + 1);
  for (gsize i = 0; i < size; i++)
    text[i] = data[i] ? data[i] : ' ';
  return text;
}

char *kd_saved_source_read(GBytes *saved, const char *path, GError **error) {
  g_autofree char *name = g_filename_display_basename(path);
  if (!kd_saved_source_check_encoding(saved, name, error))
    return NULL;
  g_autoptr(GBytes) tidied = kd_saved_source_tidy(saved);
  return kd_saved_source_to_string(tidied);
}
