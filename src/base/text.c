#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>

/* Longer words are not names that anyone mistypes. */
enum { LONGEST_COMPARED_WORD = 64 };

char *kd_text_from_double(double number) {
  if (isnan(number))
    return g_strdup("nan");
  if (isinf(number))
    return g_strdup(number < 0 ? "-inf" : "inf");

  char text[G_ASCII_DTOSTR_BUF_SIZE];
  /* Fifteen digits always survive the round trip, except in subnormal numbers. */
  int digits = fpclassify(number) == FP_SUBNORMAL ? 1 : 15;
  for (;; digits++) {
    g_snprintf(text, sizeof text, "%.*e", digits - 1, number);
    if (digits == 17 || g_ascii_strtod(text, NULL) == number)
      break;
  }
  const char *mark = strchr(text, 'e');
  for (const char *last = mark - 1; digits > 1 && *last == '0'; last--)
    digits--;

  int exponent = (int)strtol(mark + 1, NULL, 10);
  if (exponent < -4 || exponent >= 16)
    return g_strdup_printf("%.*e", digits - 1, number);
  return g_strdup_printf("%.*f", MAX(digits - 1 - exponent, 1), number);
}

char *kd_text_from_ms(double milliseconds) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  double amount = milliseconds * 1e6;
  guint unit = 0;
  for (; amount >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
    amount /= 1000;
  int decimals = amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return g_strdup_printf("%.*f %s", decimals, amount, units[unit]);
}

char *kd_text_from_interval(double milliseconds, double low, double high) {
  g_autofree char *middle = kd_text_from_ms(milliseconds);
  g_autofree char *from = kd_text_from_ms(low);
  g_autofree char *to = kd_text_from_ms(high);
  return g_strdup_printf(_("%s (%s to %s)"), middle, from, to);
}

char *kd_text_from_seconds(double seconds) {
  int whole = (int)MIN(ceil(seconds), G_MAXINT);
  if (whole < 60)
    return g_strdup_printf(_("%d s"), whole);
  if (whole < 3600)
    return g_strdup_printf(_("%d min %02d s"), whole / 60, whole % 60);
  return g_strdup_printf(_("%d h %02d min"), whole / 3600, whole % 3600 / 60);
}

static guint edit_distance(const char *from, const char *to) {
  guint row[LONGEST_COMPARED_WORD + 1];
  guint length = strlen(to);
  for (guint j = 0; j <= length; j++)
    row[j] = j;
  for (; *from; from++) {
    guint diagonal = row[0]++;
    for (guint j = 1; j <= length; j++) {
      guint replaced = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
      diagonal = row[j];
      row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

const char *kd_text_nearest(const char *word, const char *const *candidates) {
  gsize length = strlen(word);
  if (length > LONGEST_COMPARED_WORD)
    return NULL;
  const char *nearest = NULL;
  guint too_far = MIN(length / 4, 2) + 2;
  for (; candidates && *candidates; candidates++) {
    if (strlen(*candidates) > LONGEST_COMPARED_WORD)
      continue;
    guint distance = edit_distance(word, *candidates);
    if (distance < too_far && distance < length) {
      too_far = distance;
      nearest = *candidates;
    }
  }
  return nearest;
}

void kd_text_add(GString *text, const char *separator, const char *format, ...) {
  if (text->len > 0)
    g_string_append(text, separator);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
}
