/* What a configuration's build owes to the code: unroll pragmas, OpenMP, and which of the tuner's
 * macros are in use. */

#include "formats/rebuild/rebuild-private.h"
#include "source/code.h"

char *kd_rebuild_get_text(const KdStoredSource *source) {
  gsize size = 0;
  const char *bytes = g_bytes_get_data(source->contents, &size);
  return g_strndup(bytes ? bytes : "", size);
}

/* Whether `pattern` matches with `name` in the place of its %s. */
static gboolean mentions(const char *code, const char *pattern, const char *name) {
  g_autofree char *escaped = g_regex_escape_string(name, (int)strcspn(name, "("));
  g_autoptr(GString) whole = g_string_new(pattern);
  g_string_replace(whole, "%s", escaped, 0);
  return g_regex_match_simple(whole->str, code, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* Without the `code`, Kernel Tuner's way of naming them decides. */
static gboolean is_unroll_factor(const KdMacro *macro, const char *code) {
  return g_ascii_string_to_signed(macro->text, 10, 0, G_MAXINT, NULL, NULL) &&
         (code ? mentions(code, "(?:#[ \\t]*pragma[ \\t]+|_Pragma\\s*\\(\\s*\")unroll\\b.*\\b%s\\b",
                          macro->name)
               : strstr(macro->name, "loop_unroll_factor") != NULL);
}

void kd_rebuild_guess_unroll_factors(KdRebuild *rebuild) {
  for (guint i = 0; i < rebuild->macros->len; i++) {
    KdMacro *macro = rebuild->macros->pdata[i];
    macro->is_unroll_factor = is_unroll_factor(macro, NULL);
  }
}

static void mark_macros(KdRebuild *rebuild, const char *code) {
  for (guint i = rebuild->macros->len; i-- > 0;) {
    KdMacro *macro = rebuild->macros->pdata[i];
    macro->is_unroll_factor = kd_language_get(rebuild->language)->has_nvcc &&
                              is_unroll_factor(macro, rebuild->is_generated ? NULL : code);
    macro->is_unused = macro->origin == KD_MACRO_TUNER && !rebuild->is_generated &&
                       !mentions(code, "\\b%s\\b", macro->name);
    if (macro->follows_index && !macro->is_unused)
      kd_rebuild_leave_open(rebuild, macro->name, "that of each launch", KD_OPEN_MACRO)
          ->follows_index = TRUE;
    /* Host code has no launch for them to describe, and they would part steps that one build
     * serves. */
    gboolean is_needless =
        !rebuild->launches || (rebuild->depth > 0 && strstr(macro->name, "_size_"));
    if (macro->follows_index || (macro->is_unused && is_needless))
      g_ptr_array_remove_index(rebuild->macros, i);
  }
}

static void add_openmp(KdRebuild *rebuild, const char *code) {
  if (!kd_language_is_host(rebuild->language) || !kd_code_uses_openmp(code))
    return;
  for (guint i = 0; i < rebuild->options->len; i++)
    if (g_pattern_match_simple("-*openmp*", rebuild->options->pdata[i]))
      return;
  g_ptr_array_add(rebuild->options,
                  g_strdup(rebuild->uses_nvcc ? "-Xcompiler=-fopenmp" : "-fopenmp"));
}

void kd_rebuild_read_sources(KdRebuild *rebuild, const GPtrArray *sources) {
  g_autoptr(GString) code = g_string_new(NULL);
  for (guint i = 0; i < sources->len; i++) {
    g_autofree char *text = kd_rebuild_get_text(sources->pdata[i]);
    g_autofree char *unwrapped = kd_code_unwrap(text);
    g_string_append_printf(code, "%s\n", unwrapped);
  }
  for (guint i = 0; i < rebuild->macros->len; i++)
    g_string_append_printf(code, "%s\n", ((const KdMacro *)rebuild->macros->pdata[i])->text);
  mark_macros(rebuild, code->str);
  add_openmp(rebuild, code->str);
}
