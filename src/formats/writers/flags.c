/* The winner as a compiler's arguments, quoted for a shell. */

#include <glib/gi18n.h>

#include "base/error.h"
#include "formats/c-text.h"
#include "formats/rebuild/text.h"
#include "formats/writers/exporter.h"

typedef struct {
  const KdRebuild *rebuild;
  GPtrArray *words;
} Flags;

static void add_define(Flags *flags, const char *name, const char *value) {
  GString *word = g_string_new(NULL);
  g_string_printf(word, "-D%s=%s", name, value);
  /* It would take each part for a definition. */
  if (flags->rebuild->uses_nvcc)
    g_string_replace(word, ",", "\\,", 0);
  g_ptr_array_add(flags->words, g_string_free(word, FALSE));
}

/* nvcc's preprocessor leaves pragmas alone, but its two front ends expand macros there. */
static void add_unroll_factor(Flags *flags, const KdMacro *macro) {
  g_ptr_array_add(flags->words, g_strdup_printf("-Xcicc=-D%s=%s", macro->name, macro->text));
  g_ptr_array_add(flags->words, g_strdup_printf("-Xcudafe=-D%s=%s", macro->name, macro->text));
  g_ptr_array_add(flags->words, g_strconcat("-D" KD_UNROLL_PREFIX, macro->name, NULL));
  if (g_str_equal(macro->text, "0"))
    g_ptr_array_add(flags->words, g_strdup("-diag-suppress=" KD_ZERO_UNROLL_WARNING));
}

/* Leaves out what follows from the rest, or what a macro such as grid_size_x says already. */
static void add_launch_macro(const char *name, const char *value, gpointer data) {
  Flags *flags = data;
  g_auto(GStrv) parts =
      g_regex_split_simple("_(GRID|BLOCK|GLOBAL|GRID_DIVISOR)_([XYZ])$", name, G_REGEX_RAW, 0);
  if (parts[1]) {
    g_autofree char *capitals = g_strconcat(parts[1], "_size_", parts[2], NULL);
    g_autofree char *usual = g_ascii_strdown(capitals, -1);
    const KdMacro *macro = kd_rebuild_find_macro(flags->rebuild, usual);
    if (!macro || g_str_equal(macro->text, value))
      return;
  }
  if (!g_str_has_suffix(name, "_SHARED_BYTES") || !g_str_equal(value, "0"))
    add_define(flags, name, value);
}

static void add_step_macro(const char *name, const char *value, gpointer flags) {
  add_define(flags, name, value);
}

static gboolean check_open_parts(const KdRebuild *rebuild, GError **error) {
  for (guint i = 0; i < rebuild->open->len; i++) {
    const KdOpenPart *part = rebuild->open->pdata[i];
    if (part->kind != KD_OPEN_LAUNCH && part->follows_index)
      return kd_fail(error, KD_ERROR_INPUT,
                     _("No one line of flags serves all repeats of the step “%s”, since an index "
                       "decides %s. Export the header."),
                     rebuild->name, part->name);
    if (part->kind != KD_OPEN_LAUNCH)
      return kd_fail(error, KD_ERROR_INPUT,
                     _("No one line of flags serves all sizes, since the size decides %s: %s. "
                       "Choose a size with --size, or export the header or the selector."),
                     part->name, part->values);
  }
  return TRUE;
}

/* The step that was asked for, or else the whole if one build serves it. */
static const KdRebuild *choose_build(const KdRebuild *whole, const char *wanted, GError **error) {
  g_autoptr(GPtrArray) kernels = kd_rebuild_list_kernels(whole);
  g_autoptr(GString) names = g_string_new(NULL);
  gboolean differ = whole->has_several_tools;
  for (guint i = 0; kd_rebuild_is_pipeline(whole) && i < kernels->len; i++) {
    const KdRebuild *step = kernels->pdata[i];
    if (g_strcmp0(step->name, wanted) == 0)
      return step;
    differ |= kd_rebuild_has_own_macros(step, whole);
    for (guint k = 0; k < step->open->len; k++) {
      const KdOpenPart *part = step->open->pdata[k];
      differ |= part->kind != KD_OPEN_LAUNCH && !kd_rebuild_has_open_part(whole, part);
    }
    g_string_append_printf(names, i ? ", %s" : "%s", step->name);
  }
  if (wanted && names->len == 0)
    g_set_error_literal(error, KD_ERROR, KD_ERROR_INPUT, _("This run has no steps."));
  else if (wanted)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("No step “%s” runs a kernel. These do: %s."),
                wanted, names->str);
  else if (differ)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("No one line of flags serves all steps, since they are built differently. Export "
                  "the header, or choose a step with --step: %s."),
                names->str);
  return wanted || differ ? NULL : whole;
}

static void warn_of_the_rest(KdExporter *exporter, const KdRebuild *rebuild) {
  g_autofree char *launch = kd_rebuild_describe_launch(rebuild);
  if (launch)
    kd_exporter_warn(exporter, _("Launch %s with %s."), rebuild->kernel_name, launch);
  else if (rebuild->kernel_name && strchr(rebuild->kernel_name, '<'))
    kd_exporter_warn(exporter, _("Call %s."), rebuild->kernel_name);
}

gboolean kd_export_flags(KdExporter *exporter, GError **error) {
  g_autoptr(KdRebuild) whole = kd_exporter_load_macros(exporter, error);
  const KdRebuild *rebuild = whole ? choose_build(whole, exporter->scope.step, error) : NULL;
  if (!rebuild || !check_open_parts(rebuild, error))
    return FALSE;
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
  Flags flags = {rebuild, words};
  for (guint i = 0; i < rebuild->macros->len; i++) {
    const KdMacro *macro = rebuild->macros->pdata[i];
    add_define(&flags, macro->name, macro->text);
    if (macro->is_unroll_factor && rebuild->uses_nvcc)
      add_unroll_factor(&flags, macro);
  }
  g_autofree char *prefix = kd_rebuild_name_prefix(whole);
  if (kd_language_get(rebuild->language)->launches && rebuild->has_project)
    kd_rebuild_list_launch(
        whole, prefix, kd_rebuild_is_pipeline(whole) ? add_step_macro : add_launch_macro, &flags);
  for (guint i = 0; i < rebuild->options->len; i++)
    g_ptr_array_add(words, g_strdup(rebuild->options->pdata[i]));
  g_autofree char *line = kd_c_join_words(words);
  g_string_append_printf(exporter->text, "%s\n", line);
  warn_of_the_rest(exporter, rebuild);
  if (exporter->scope.warnings)
    kd_rebuild_describe_steps(rebuild, exporter->scope.warnings);
  return TRUE;
}
