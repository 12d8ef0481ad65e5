#include "expr/literal.h"

#include <glib/gi18n.h>
#include <math.h>

static gboolean is_digit(char c, int base) {
  return g_ascii_isxdigit(c) && g_ascii_xdigit_value(c) < base;
}

/* Single underscores may stand between digits. */
static const char *skip_digits(const char *at, int base) {
  while (is_digit(*at, base))
    at += at[1] == '_' && is_digit(at[2], base) ? 2 : 1;
  return at;
}

static const char *skip_decimal(const char *start) {
  const char *at = skip_digits(start, 10);
  if (*at == '.' && (at > start || g_ascii_isdigit(at[1])))
    at = skip_digits(at + 1, 10);
  if (at == start || g_ascii_tolower(*at) != 'e')
    return at;
  const char *exponent = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
  return g_ascii_isdigit(*exponent) ? skip_digits(exponent, 10) : at;
}

static gboolean to_integer(KdEffort *effort, const char *at, const char *end, int base,
                           KdValue *result) {
  KdInt integer = 0;
  for (; at < end; at++)
    if (*at != '_' && (__builtin_mul_overflow(integer, base, &integer) ||
                       __builtin_add_overflow(integer, g_ascii_xdigit_value(*at), &integer)))
      return kd_effort_fail_overflow(effort);
  *result = KD_INT(integer);
  return TRUE;
}

static double to_real(const char *at, const char *end) {
  g_autoptr(GString) digits = g_string_new(NULL);
  for (; at < end; at++)
    if (*at != '_')
      g_string_append_c(digits, *at);
  return g_ascii_strtod(digits->str, NULL);
}

static int base_of(const char *number) {
  char letter = number[0] == '0' ? g_ascii_tolower(number[1]) : '\0';
  return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* 64x64 is how a size is written on the command line. */
static gboolean fail_on_axes(KdEffort *effort, const char *at) {
  g_autofree char *written = g_strndup(at, strspn(at, G_CSET_DIGITS "xX"));
  g_auto(GStrv) axes = g_strsplit_set(written, "xX", -1);
  g_autofree char *listed = g_strjoinv(", ", axes);
  return kd_effort_fail(effort, _("write “[%s]” instead of “%s”, or multiply with *"), listed,
                        written);
}

gboolean kd_literal_read_number(KdEffort *effort, const char **at, KdValue *result) {
  int base = base_of(*at);
  const char *digits = base == 10 ? *at : *at + ((*at)[2] == '_' ? 3 : 2);
  const char *end = base == 10 ? skip_decimal(digits) : skip_digits(digits, base);
  if (end > digits && *end && strchr("fFuUlL", *end))
    return kd_effort_fail(effort, _("a number takes no suffix in Python: remove the “%c”"), *end);
  if (end == *at + strspn(*at, G_CSET_DIGITS) && g_ascii_tolower(*end) == 'x' &&
      g_ascii_isdigit(end[1]))
    return fail_on_axes(effort, *at);
  if (end == digits || g_ascii_isalnum(*end) || *end == '_' || *end == '.')
    return kd_effort_fail(effort, _("the number is malformed"));
  *at = end;
  if (end != skip_digits(digits, base)) {
    *result = KD_FLOAT(to_real(digits, end));
    return TRUE;
  }
  if (base == 10 && *digits == '0' && digits + strspn(digits, "0_") < end)
    return kd_effort_fail(effort, _("an integer cannot begin with 0; octal is written 0o17"));
  return to_integer(effort, digits, end, base, result);
}

gboolean kd_literal_convert(KdEffort *effort, const char *text, KdValueKind kind, KdValue *result) {
  g_autofree char *bare = g_strstrip(g_strdup(text));
  int sign = *bare == '-' ? -1 : 1;
  const char *start = bare + (*bare == '-' || *bare == '+');
  const char *end = kind == KD_VALUE_INT ? skip_digits(start, 10) : skip_decimal(start);
  gboolean is_number = end > start && !*end;
  if (kind == KD_VALUE_INT) {
    if (!is_number)
      return kd_effort_fail(effort, _("the string does not spell an integer"));
    if (!to_integer(effort, start, end, 10, result))
      return FALSE;
    result->integer *= sign;
  } else if (is_number) {
    *result = KD_FLOAT(sign * to_real(start, end));
  } else if (!g_ascii_strcasecmp(start, "inf") || !g_ascii_strcasecmp(start, "infinity")) {
    *result = KD_FLOAT(sign * INFINITY);
  } else if (!g_ascii_strcasecmp(start, "nan")) {
    *result = KD_FLOAT(NAN);
  } else {
    return kd_effort_fail(effort, _("the string does not spell a number"));
  }
  return TRUE;
}

/* Appends the character whose code is written at `*at` in `fewest` to `most` digits. */
static gboolean read_code(const char **at, int base, int fewest, int most, GString *string) {
  gunichar code = 0;
  int count = 0;
  for (; count < most && is_digit(**at, base); count++)
    code = code * base + g_ascii_xdigit_value(*(*at)++);
  if (count < fewest || !code || !g_unichar_validate(code))
    return FALSE;
  g_string_append_unichar(string, code);
  return TRUE;
}

/* `*at` is just past the backslash. */
static gboolean read_escape(const char **at, GString *string) {
  static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
  char letter = **at;
  if (is_digit(letter, 8))
    return read_code(at, 8, 1, 3, string);
  if (!letter || letter == 'N')
    return FALSE;
  (*at)++;
  int width = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (width)
    return read_code(at, 16, width, width, string);
  const char *known = strchr(letters, letter);
  if (known)
    g_string_append_c(string, meanings[known - letters]);
  else if (letter != '\n')
    g_string_append_printf(string, "\\%c", letter);
  return TRUE;
}

gboolean kd_literal_read_string(KdEffort *effort, const char **at, KdValue *result) {
  g_autoptr(GString) string = g_string_new(NULL);
  char quote = *(*at)++;
  for (char c; (c = *(*at)++) != quote;) {
    if (!c || c == '\n')
      return kd_effort_fail(effort, _("the string has no closing quote"));
    if (c != '\\')
      g_string_append_c(string, c);
    else if (!read_escape(at, string))
      return kd_effort_fail(effort, _("the string has a backslash escape that cannot be used"));
  }
  *result = kd_value_new_string(string->str);
  return TRUE;
}
