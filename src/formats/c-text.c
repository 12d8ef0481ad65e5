#include "formats/c-text.h"

#include <string.h>

void kd_c_append_literal(GString *source, const char *text) {
  g_string_append_c(source, '"');
  for (const char *c = text; *c; c++) {
    /* Two question marks would begin a trigraph. */
    if (strchr("\"\\?", *c))
      g_string_append_printf(source, "\\%c", *c);
    else if (*c == '\n')
      g_string_append(source, "\\n");
    else if (g_ascii_isprint(*c))
      g_string_append_c(source, *c);
    else
      g_string_append_printf(source, "\\%03o", (guchar)*c);
  }
  g_string_append_c(source, '"');
}

const char *kd_c_make_identifier(GHashTable *taken, const char *stem, const char *text) {
  GString *name = g_string_new(stem);
  for (const char *c = text; *c; c++)
    if (g_ascii_isalnum(*c) || *c == '_')
      g_string_append_c(name, *c);
    else if (name->len > 0 && name->str[name->len - 1] != '_')
      g_string_append_c(name, '_');
  gsize length = name->len;
  for (guint number = 2; g_hash_table_contains(taken, name->str); number++)
    g_string_append_printf(g_string_truncate(name, length), "_%u", number);
  char *unique = g_string_free(name, FALSE);
  g_hash_table_add(taken, unique);
  return unique;
}

gboolean kd_c_can_define(const char *name, const char *value) {
  /* The preprocessor keeps these names for itself, and C++ has made operators of some. */
  static const char fit_name[] =
      "\\A(?!__|_[A-Z]|(?:defined|and|and_eq|bitand|bitor|compl|not|not_eq|or|or_eq|xor|xor_eq)\\z)"
      "[A-Za-z_]\\w*\\z";
  /* Words, numbers, operators and simple literals: no comment, directive, escape or statement. */
  static const char fit_value[] = "\\A(?!.*(?:__VA_|_Pragma))"
                                  "(?:[\\w .,:<>+*()\\[\\]&|=!^~-]|%(?!:)|/(?![/*])|\\?(?!\\?)|"
                                  "(?<!\\w)(?:\"[\\w .,%-]*\"|'\\w'))*+\\z";
  return g_regex_match_simple(fit_name, name, G_REGEX_RAW, 0) && g_str_is_ascii(name) &&
         g_regex_match_simple(fit_value, value, G_REGEX_RAW, 0) && g_str_is_ascii(value);
}
