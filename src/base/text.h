#pragma once

#include <glib.h>

/* A NULL-terminated list of strings, which lasts as long as the block or file that it stands in. */
#define KD_STRV(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Every `char *` returned here is the caller's to free. */

/* The shortest text that reads back as `number`, spelt as Python's repr() does: 1.0, 1e-07, inf. */
char *kd_text_from_double(double number);

/* A kernel time for people, to three figures: "412 ns", "1.84 ms", "2.31 s". */
char *kd_text_from_ms(double milliseconds);

/* A time with its interval: "1.84 ms (1.82 ms to 1.87 ms)". */
char *kd_text_from_interval(double milliseconds, double low, double high);

/* A waiting time for people: "12 s", "3 min 05 s", "2 h 10 min". */
char *kd_text_from_seconds(double seconds);

/* Appends to `text`, after `separator` unless it is empty. */
void kd_text_add(GString *text, const char *separator, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The entry of the NULL-terminated `candidates` that `word` is likely a misspelling of, or NULL. */
const char *kd_text_nearest(const char *word, const char *const *candidates);
