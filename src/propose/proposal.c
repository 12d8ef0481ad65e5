#include <glib/gi18n.h>

#include "base/error.h"
#include "propose/draft.h"
#include "propose/merge.h"
#include "propose/python/proposal.h"
#include "t1/sources.h"

#define HELPER_NAMES                                                                               \
  "\\w*(?:init|print|dump|memset|clear|check|verify|compare|reference|naive|alloc)\\w*"

gboolean kd_proposal_guess_language(const char *path, KdLanguage *language) {
  const char *dot = strrchr(path, '.');
  for (KdLanguage i = 0; dot && i < KD_N_LANGUAGES; i++) {
    if (kd_name_is(dot + 1, kd_language_get(i)->suffixes)) {
      *language = i;
      return TRUE;
    }
  }
  return FALSE;
}

static char *get_stem(const char *path) {
  return g_strndup(path, strrchr(path, '.') - path);
}

KdProject *kd_proposal_find_existing(const char *kernel_path) {
  g_autofree char *stem = get_stem(kernel_path);
  g_autofree char *path = g_strconcat(stem, ".json", NULL);
  g_autoptr(KdProject) project = kd_project_load(path, NULL);
  if (!project)
    return NULL;
  g_autofree char *name = g_path_get_basename(kernel_path);
  g_autofree char *wanted = kd_project_resolve(project, name);
  g_auto(GStrv) parts = kd_sources_list_parts(project);
  for (char **part = parts; *part; part++) {
    g_autofree char *named = kd_project_resolve(project, *part);
    if (g_str_equal(wanted, named))
      return g_steal_pointer(&project);
  }
  return NULL;
}

static char *choose_path(const char *kernel_path) {
  g_autofree char *stem = get_stem(kernel_path);
  char *path = g_strconcat(stem, ".json", NULL);
  for (guint number = 2;
       g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
       number++) {
    g_free(path);
    path = g_strdup_printf("%s-%u.json", stem, number);
  }
  return path;
}

typedef struct {
  KdLanguage language;
  KdExpansion *expansion;
  KdTopLevel *top;
} Source;

static void source_clear(Source *source) {
  g_clear_pointer(&source->top, kd_top_level_free);
  g_clear_pointer(&source->expansion, kd_expansion_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

gboolean kd_proposal_find_language(const KdProject *project, const char *path, KdLanguage *language,
                                   GError **error) {
  const char *stated =
      kd_json_string(kd_project_get(project, "KernelSpecification"), "Language", "");
  for (*language = 0; *language < KD_N_LANGUAGES; ++*language)
    if (g_ascii_strcasecmp(stated, kd_language_names[*language]) == 0)
      return TRUE;
  g_autofree char *file = g_filename_display_basename(path);
  return kd_proposal_guess_language(path, language) ||
         kd_fail(
             error, KD_ERROR_INPUT,
             _("%s: a kernel’s file ends in .cu, .cl, .comp, .spv, .ptx, .c, .cpp, .f90 or .py"),
             file);
}

static gboolean is_python(const KdProject *project, const char *path) {
  KdLanguage language;
  return kd_proposal_find_language(project, path, &language, NULL) &&
         kd_language_is_python(language);
}

/* The options that a proposal wrote follow from the source, and are found again. */
static GPtrArray *list_users_options(const KdProject *project) {
  GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
  const cJSON *item;
  cJSON_ArrayForEach (item, kd_proposal_get_users_key(project, "CompilerOptions")) {
    g_auto(GStrv) words = NULL;
    if (cJSON_IsString(item) && g_shell_parse_argv(item->valuestring, NULL, &words, NULL))
      for (char **word = words; *word; word++)
        if (!strchr(*word, '{'))
          g_ptr_array_add(options, g_strdup(*word));
  }
  return options;
}

static gboolean is_cancelled(GError **error) {
  return g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error);
}

static gboolean read_source(Source *source, const KdProject *project, const char *path,
                            GHashTable *defines, GError **error) {
  if (!kd_proposal_find_language(project, path, &source->language, error))
    return FALSE;
  g_autoptr(GPtrArray) options = list_users_options(project);
  g_autoptr(GList) names = defines ? g_hash_table_get_keys(defines) : NULL;
  for (const GList *name = names; name; name = name->next)
    g_ptr_array_add(options, g_strconcat("-D", name->data, "=",
                                         g_hash_table_lookup(defines, name->data), NULL));
  source->expansion = kd_expansion_new(project, path, source->language, options, error);
  if (!source->expansion || is_cancelled(error))
    return FALSE;
  source->top = kd_top_level_new(source->expansion, source->language);
  return TRUE;
}

/* In host code, a header's functions are someone's helpers. */
static gboolean is_offered(const Source *source, const KdSourceFunction *function) {
  return function->is_kernel &&
         (function->name->source == 0 || !kd_language_is_host(source->language));
}

/* Among equals the first, or in host code the last, since helpers come before what calls them. */
static const KdSourceFunction *find_usual(const Source *source) {
  g_autofree char *file = g_path_get_basename(source->expansion->paths->pdata[0]);
  file[strcspn(file, ".")] = '\0';
  gboolean is_host = kd_language_is_host(source->language);
  const KdSourceFunction *chosen = NULL;
  guint best = 0;
  for (guint i = 0; i < source->top->functions->len; i++) {
    const KdSourceFunction *function = source->top->functions->pdata[i];
    const char *name = function->name->text;
    const gboolean merits[] = {g_ascii_strcasecmp(name, file) == 0,
                               function->name->source == 0,
                               !kd_name_is(name, HELPER_NAMES),
                               is_host && kd_name_is(name, "\\w*kernel\\w*"),
                               g_ascii_strncasecmp(name, file, strlen(file)) == 0,
                               is_host && !kd_range_contains(function->prefix, "static"),
                               is_host && (kd_range_contains(function->parameters, "*") ||
                                           kd_range_contains(function->parameters, "["))};
    guint rank = 1;
    for (guint k = 0; k < G_N_ELEMENTS(merits); k++)
      rank = 2 * rank + (merits[k] != 0);
    if (is_offered(source, function) && rank + is_host > best) {
      chosen = function;
      best = rank;
    }
  }
  return chosen;
}

static const KdSourceFunction *find_named(const Source *source, const char *name, GError **error) {
  const KdSourceFunction *usual = find_usual(source);
  /* Of overloads, the one that was proposed. */
  if (usual && g_str_equal(usual->qualified, name))
    return usual;
  g_autoptr(GString) known = g_string_new(NULL);
  for (guint i = 0; i < source->top->functions->len; i++) {
    const KdSourceFunction *function = source->top->functions->pdata[i];
    if (function->is_kernel &&
        (g_str_equal(function->qualified, name) || kd_token_is(function->name, name)))
      return function;
    if (is_offered(source, function))
      g_string_append_printf(known, known->len ? ", %s" : "%s", function->qualified);
  }
  g_autofree char *file = g_filename_display_basename(source->expansion->paths->pdata[0]);
  if (known->len)
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("%s has no kernel “%s”. It has: %s."), file,
                name, known->str);
  else
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT, _("%s defines no kernel."), file);
  return NULL;
}

static KdProject *begin(const char *source, const char *text, const char *path) {
  g_autofree char *beside = strchr(source, '.') ? choose_path(source) : g_strdup(source);
  KdProject *project = kd_project_new_from_text(path ?: beside, "{}", NULL);
  kd_project_set_unsaved(project, source, text);
  return project;
}

static void entry_free(KdKernelEntry *entry) {
  g_free(entry->name);
  g_free(entry->signature);
  g_free(entry->path);
  g_free(entry);
}

GPtrArray *kd_proposal_list_kernels(const char *path, const char *text, GError **error) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(KdProject) project = begin(absolute, text, NULL);
  g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
  if (is_python(project, absolute))
    return kd_python_list_kernels(project, absolute, entries, error) ? g_steal_pointer(&entries)
                                                                     : NULL;
  g_auto(Source) source = {0};
  if (!read_source(&source, project, absolute, NULL, error))
    return NULL;
  const KdSourceFunction *usual = find_usual(&source);
  for (guint i = 0; i < source.top->functions->len; i++) {
    const KdSourceFunction *function = source.top->functions->pdata[i];
    if (!is_offered(&source, function))
      continue;
    g_autofree char *list = kd_range_to_text(function->parameters);
    KdKernelEntry entry = {g_strdup(function->qualified),
                           g_strdup_printf("%s(%s)", function->qualified, list),
                           g_strdup(source.expansion->paths->pdata[function->name->source]),
                           function->name->line, function == usual};
    g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
  }
  return g_steal_pointer(&entries);
}

static KdProject *propose(const KdProject *edited, const char *file, const Source *source,
                          const KdSourceFunction *kernel, KdLessons *lessons, GError **error) {
  g_autoptr(KdProject) fresh = kd_project_new_from_text(
      kd_project_get_path(edited),
      "{\"KernelSpecification\": {\"Language\": \"\", \"KernelName\": \"\", \"KernelFile\": \"\"}}",
      NULL);
  KdDraft draft = {source->language,  edited,      fresh, lessons,
                   source->expansion, source->top, kernel};
  g_clear_pointer(&lessons->probe, g_free);
  g_ptr_array_set_size(lessons->suspects, 0);
  g_ptr_array_set_size(lessons->unsure, 0);
  g_ptr_array_set_size(lessons->untried, 0);
  kd_draft_read_types(&draft);
  g_autoptr(KdSignature) signature = draft.signature;
  g_autoptr(KdFlow) flow =
      kd_flow_new(draft.source, draft.top, kernel, signature, lessons->foreign);
  if (is_cancelled(error))
    return NULL;
  draft.flow = flow;
  draft.algebra = &flow->algebra;
  kd_algebra_renew(draft.algebra);
  kd_draft_choose_launch(&draft);
  kd_draft_choose_parameters(&draft);
  kd_draft_choose_sizes(&draft);
  kd_draft_write_space(&draft);
  kd_draft_write_specification(&draft, file);
  kd_draft_write_arguments(&draft);
  kd_proposal_record_parts(fresh);
  return kd_proposal_merge(edited, fresh);
}

KdProject *kd_proposal_new_at(const char *path, const char *text, const char *kernel,
                              const char *project_path, GError **error) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(KdProject) empty = begin(absolute, text, project_path);
  g_autofree char *file = kd_draft_relate(empty, absolute);
  if (is_python(empty, absolute))
    return kd_python_propose(empty, file, kernel, error);
  g_autoptr(KdLessons) lessons = kd_lessons_new();
  g_auto(Source) source = {0};
  if (!read_source(&source, empty, absolute, NULL, error))
    return NULL;
  const KdSourceFunction *function =
      kernel ? find_named(&source, kernel, error) : find_usual(&source);
  return function || !kernel ? propose(empty, file, &source, function, lessons, error) : NULL;
}

KdProject *kd_proposal_new(const char *path, GError **error) {
  return kd_proposal_new_at(path, NULL, NULL, NULL, error);
}

KdProject *kd_proposal_remake(const KdProject *project, const char *kernel, KdLessons *lessons,
                              GError **error) {
  const cJSON *specification = kd_project_get(project, "KernelSpecification");
  const char *file = kd_json_string(specification, "KernelFile", NULL);
  const char *call = kd_json_string(specification, "KernelName", "");
  if (!file || kd_json_member(specification, "Steps") ||
      kd_json_member(specification, "Generator")) {
    g_set_error_literal(error, KD_ERROR, KD_ERROR_INPUT,
                        _("Only a project of one kernel in one file can be proposed again."));
    return NULL;
  }
  g_autofree char *path = kd_project_resolve(project, file);
  if (is_python(project, path))
    return kd_python_propose(project, file, kernel, error);
  g_autofree char *own = g_strndup(call, strcspn(call, "<"));
  g_auto(Source) source = {0};
  if (!read_source(&source, project, path, lessons->defines, error))
    return NULL;
  /* An edit may have renamed it. */
  const KdSourceFunction *function = kernel ? find_named(&source, kernel, error)
                                      : find_named(&source, own, NULL) ?: find_usual(&source);
  if (kernel && !function)
    return NULL;
  g_autoptr(KdProject) edited = kd_project_copy(project);
  if (function && !g_str_equal(function->qualified, own) && !kd_token_is(function->name, own))
    kd_proposal_disown_key(edited, "KernelName");
  return propose(edited, file, &source, function, lessons, error);
}

KdProject *kd_proposal_redo(const KdProject *project, const char *kernel, GError **error) {
  g_autoptr(KdLessons) lessons = kd_lessons_new();
  return kd_proposal_remake(project, kernel, lessons, error);
}
