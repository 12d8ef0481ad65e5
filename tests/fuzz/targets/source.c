/* The input's first byte says whether it is Fortran. The parts of the rest are a source and a
 * header, which go through the scanners that decide what is sent, rewritten and built again. */

#include "fuzz.h"
#include "source/branches.h"
#include "source/code.h"
#include "source/includes.h"
#include "source/overrides.h"
#include "source/templates.h"
#include "source/usage.h"

static const char *const names[] = {"TILE", "N", "A", "B", "block_size_x", NULL};

static guint count_lines(const char *text) {
  return kd_code_count_lines(text, 0, strlen(text));
}

static void check_views(const char *text, gboolean is_fortran) {
  g_autofree char *unwrapped = kd_code_unwrap(text);
  g_autofree char *stripped = kd_code_strip(text, is_fortran);
  g_assert_cmpuint(strlen(unwrapped), ==, strlen(text));
  g_assert_cmpuint(strlen(stripped), ==, strlen(text));
  g_assert_cmpuint(count_lines(unwrapped), ==, count_lines(text));
  kd_code_uses_openmp(text);
}

static void check_includes(const char *text) {
  g_autoptr(GArray) includes = kd_includes_find(text);
  for (guint i = 0; i < includes->len; i++) {
    const KdInclude *include = &g_array_index(includes, KdInclude, i);
    g_assert_true(include->start <= include->end && include->end <= strlen(text));
  }
  gsize length;
  g_array_unref(kd_includes_find_leading(text, &length));
  g_assert_cmpuint(length, <=, strlen(text));
  g_ptr_array_unref(kd_includes_find_computable(text));
}

static void check_overrides(const char *wrapped, gboolean is_fortran) {
  g_autofree char *text = kd_code_unwrap(wrapped);
  g_autoptr(GArray) sets = kd_set_values_find(text, is_fortran, names);
  for (guint i = 0; i < sets->len; i++) {
    const KdSetValue *set = &g_array_index(sets, KdSetValue, i);
    g_assert_true(set->start <= set->end && set->end <= strlen(text));
    kd_set_value_is_number(set, text);
  }
  g_autoptr(GArray) scopes = is_fortran ? NULL : kd_template_scopes_find(text, names);
  g_free(kd_overrides_apply(text, sets, &(KdOverriding){is_fortran, .scopes = scopes}));
}

static void find_usage(const GPtrArray *texts, gboolean is_fortran, gboolean *used) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  g_autoptr(GPtrArray) fragments = g_ptr_array_new();
  g_ptr_array_add(paths, "k.cu");
  g_ptr_array_add(paths, "k.h");
  kd_usage_find(
      &(KdUsageProgram){is_fortran ? KD_USAGE_OTHER : KD_USAGE_C, texts, paths, fragments}, "k",
      names, used);
}

static void check_branches(const GPtrArray *texts) {
  g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; names[i]; i++)
    g_hash_table_insert(macros, (gpointer)names[i], i % 2 ? "0" : "4");
  KdBranches *branches = kd_branches_new(texts);
  g_autofree char *decisions = branches ? kd_branches_decide(branches, macros) : NULL;
  g_autoptr(GPtrArray) kept = decisions ? kd_branches_drop(branches, decisions) : NULL;
  gboolean used[G_N_ELEMENTS(names)];
  if (kept)
    find_usage(kept, FALSE, used);
  g_clear_pointer(&branches, kd_branches_free);
}

void fuzz_source(const char *data, gsize size) {
  if (size == 0)
    return;
  gboolean is_fortran = data[0] & 1;
  g_autoptr(GPtrArray) parts = split_parts(data + 1, size - 1);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(texts, get_text(parts, 0));
  g_ptr_array_add(texts, get_text(parts, 1));
  check_views(texts->pdata[0], is_fortran);
  check_includes(texts->pdata[0]);
  check_overrides(texts->pdata[0], is_fortran);
  gboolean used[G_N_ELEMENTS(names)];
  find_usage(texts, is_fortran, used);
  if (!is_fortran)
    check_branches(texts);
}
