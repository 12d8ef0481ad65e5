#pragma once

#include <glib.h>
#include <locale.h>

/* Turns translations on and keeps LC_NUMERIC at "C", so that printf and strtod use a decimal point
 * everywhere. Every program calls it first. */
void kd_locale_init(void);

/* For text that is stored or exported, which is the same in every language. This thread translates
 * nothing until the variable goes out of scope:
 *
 *   g_auto(KdEnglish) english = kd_english_begin(); */
typedef struct {
  locale_t previous;
} KdEnglish;

KdEnglish kd_english_begin(void);
void kd_english_end(KdEnglish *english);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KdEnglish, kd_english_end)
