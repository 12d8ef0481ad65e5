#pragma once

/* Users' text, made fit to stand in C, C++ or CUDA source. */

#include <glib.h>

/* A string literal of the same bytes, in plain ASCII. */
void kd_c_append_literal(GString *source, const char *text);
/* `stem` and then `text` as one ASCII identifier that is not yet among `taken`, which owns it. */
const char *kd_c_make_identifier(GHashTable *taken, const char *stem, const char *text);
/* Whether "#define NAME VALUE" means just that in every dialect, and draws no warning. */
gboolean kd_c_can_define(const char *name, const char *value);
