#pragma once

/* A project's compiler options, which are written as for nvcc. */

#include <glib.h>

/* As NVRTC spells them, one string each. An architecture among them is left out; it replaces
 * `*target` if it is that one with a suffix, as sm_90a is. */
GPtrArray *kd_cuda_translate_options(const GPtrArray *given, char **target);

/* Adds to `arguments` those of the translated `options` that concern ptxas, each after `prefix`. */
void kd_cuda_add_ptxas_options(GPtrArray *arguments, const GPtrArray *options, const char *prefix);
