/* What the steps of a pipeline have in common. */

#include "formats/c-text.h"
#include "formats/rebuild/rebuild-private.h"

GPtrArray *kd_rebuild_list_kernels(const KdRebuild *rebuild) {
  GPtrArray *kernels = g_ptr_array_new();
  if (!kd_rebuild_is_pipeline(rebuild))
    g_ptr_array_add(kernels, (gpointer)rebuild);
  for (guint i = 0; i < rebuild->steps->len; i++)
    if (kd_rebuild_get_step(rebuild, i)->kernel_name)
      g_ptr_array_add(kernels, rebuild->steps->pdata[i]);
  return kernels;
}

gboolean kd_rebuild_have_same_steps(const KdRebuild *a, const KdRebuild *b) {
  gboolean agree = a->steps->len == b->steps->len;
  for (guint i = 0; agree && i < a->steps->len; i++)
    agree = g_str_equal(kd_rebuild_get_step(a, i)->name, kd_rebuild_get_step(b, i)->name);
  return agree;
}

gboolean kd_rebuild_has_open_part(const KdRebuild *rebuild, const KdOpenPart *part) {
  for (guint i = 0; part->kind != KD_OPEN_LAUNCH && rebuild && i < rebuild->open->len; i++) {
    const KdOpenPart *own = rebuild->open->pdata[i];
    if (own->kind == part->kind && g_str_equal(own->name, part->name) &&
        g_str_equal(own->values, part->values))
      return TRUE;
  }
  return FALSE;
}

gboolean kd_rebuild_has_own_macros(const KdRebuild *step, const KdRebuild *pipeline) {
  for (guint i = 0; i < step->open->len; i++) {
    const KdOpenPart *part = step->open->pdata[i];
    if (part->kind == KD_OPEN_MACRO && !kd_rebuild_has_open_part(pipeline, part))
      return TRUE;
  }
  return step->macros->len > pipeline->macros->len;
}

static void gather_macro(KdRebuild *pipeline, const GPtrArray *kernels, const KdMacro *macro) {
  gboolean is_unroll_factor = FALSE;
  for (guint i = 0; i < kernels->len; i++) {
    const KdMacro *own = kd_rebuild_find_macro(kernels->pdata[i], macro->name);
    if (!own || !g_str_equal(own->name, macro->name) || !g_str_equal(own->text, macro->text))
      return;
    is_unroll_factor |= own->is_unroll_factor;
  }
  kd_rebuild_set_macro(pipeline, macro->name, macro->text, macro->origin)->is_unroll_factor =
      is_unroll_factor;
}

static void gather_open_part(KdRebuild *pipeline, const GPtrArray *kernels,
                             const KdOpenPart *part) {
  /* A step's index is its own. */
  gboolean is_shared = !part->follows_index;
  for (guint i = 0; i < kernels->len; i++)
    is_shared &= kd_rebuild_has_open_part(kernels->pdata[i], part);
  if (is_shared)
    kd_rebuild_leave_open(pipeline, part->name, part->values, part->kind);
}

static gboolean are_same_edits(gconstpointer first, gconstpointer second) {
  const KdSourceEdit *a = first;
  const KdSourceEdit *b = second;
  return a->line == b->line && g_str_equal(a->file, b->file);
}

static void gather_edits(KdRebuild *pipeline, KdRebuild *step) {
  while (step->edits->len > 0)
    if (g_ptr_array_find_with_equal_func(pipeline->edits, step->edits->pdata[0], are_same_edits,
                                         NULL))
      g_ptr_array_remove_index(step->edits, 0);
    else
      g_ptr_array_add(pipeline->edits, g_ptr_array_steal_index(step->edits, 0));
}

static gboolean have_same_tools(const KdRebuild *a, const KdRebuild *b) {
  g_autofree char *ours = kd_c_join_words(a->options);
  g_autofree char *theirs = kd_c_join_words(b->options);
  return a->language == b->language && a->uses_nvcc == b->uses_nvcc &&
         g_strcmp0(a->compiler, b->compiler) == 0 && g_str_equal(ours, theirs);
}

static void gather_tools(KdRebuild *pipeline, const GPtrArray *kernels) {
  const KdRebuild *first = kernels->pdata[0];
  for (guint i = 0; i < kernels->len; i++) {
    const KdRebuild *step = kernels->pdata[i];
    pipeline->has_several_tools |= !have_same_tools(first, step);
  }
  if (pipeline->has_several_tools)
    return;
  pipeline->language = first->language;
  pipeline->compiler = g_strdup(first->compiler);
  pipeline->uses_nvcc = first->uses_nvcc;
  for (guint i = 0; i < first->options->len; i++)
    g_ptr_array_add(pipeline->options, g_strdup(first->options->pdata[i]));
}

void kd_rebuild_gather(KdRebuild *pipeline) {
  if (!kd_rebuild_is_pipeline(pipeline))
    return;
  g_autoptr(GPtrArray) kernels = kd_rebuild_list_kernels(pipeline);
  const KdRebuild *first = kernels->pdata[0];
  for (guint i = 0; i < first->macros->len; i++)
    gather_macro(pipeline, kernels, first->macros->pdata[i]);
  for (guint i = 0; i < first->open->len; i++)
    gather_open_part(pipeline, kernels, first->open->pdata[i]);
  for (guint i = 0; i < kernels->len; i++)
    gather_edits(pipeline, kernels->pdata[i]);
  gather_tools(pipeline, kernels);
}
