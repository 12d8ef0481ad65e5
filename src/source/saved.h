#pragma once

/* From a source file as an editor saved it to the text that a compiler reads. */

#include <glib.h>

/* A new reference, with no byte-order mark, and a line feed for each lone carriage return. Bytes
 * with a NUL among them may be a binary, and keep their returns. */
GBytes *kd_saved_source_tidy(GBytes *saved);

/* Whether `saved` is what `tidied` was made from. */
gboolean kd_saved_source_gives(GBytes *saved, GBytes *tidied);

/* Fails for UTF-16, which compilers do not take. `name` is for the message. */
gboolean kd_saved_source_check_encoding(GBytes *saved, const char *name, GError **error);

/* The bytes as a string, with a space for each NUL, as compilers have it. Free it. */
char *kd_saved_source_to_string(GBytes *bytes);

/* The tidied string, or NULL for UTF-16. Free it. */
char *kd_saved_source_read(GBytes *saved, const char *path, GError **error);
