#pragma once

/* Turns translations on and keeps LC_NUMERIC at "C", so that printf and strtod use a decimal point
 * everywhere. Every program calls it first. */
void kd_locale_init(void);
