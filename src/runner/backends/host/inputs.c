#include "runner/backends/host/inputs.h"

#define TARGET "kernel"

/* -march=native depends on these, and virtual machines of one model differ in them. */
static char *get_cpu_features(void) {
  g_autofree char *info = NULL;
  g_file_get_contents("/proc/cpuinfo", &info, NULL, NULL);
  g_autoptr(GRegex) regex =
      g_regex_new("^(?:flags|Features|CPU part|cpu|isa)\\s*:.*", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return info && g_regex_match(regex, info, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

KdCache *kd_host_open_cache(const KdHostCompilers *compilers, const char *toolchain) {
  if (!compilers->is_plain)
    return NULL;
  g_autofree char *compiler = kd_cache_stamp(compilers->paths[compilers->kind]);
  g_autofree char *features = get_cpu_features();
  g_autofree char *all = g_strjoin("\n", toolchain, compiler, features, NULL);
  return kd_cache_new(compilers->workspace, all);
}

static char *get_list_path(const KdHostRecipe *recipe) {
  return g_build_filename(recipe->build->folder, "kernel.d", NULL);
}

void kd_host_ask_for_inputs(const KdHostRecipe *recipe, GStrvBuilder *command) {
  g_autofree char *path = get_list_path(recipe);
  g_strv_builder_add_many(command, "-MD", "-MT", TARGET, "-MF", path,
                          recipe->compilers->is_gcc ? "-fpch-deps" : NULL, NULL);
}

static void add_search_folders(GPtrArray *inputs, const GPtrArray *options) {
  for (guint i = 0; i < options->len; i++)
    if (g_str_has_prefix(options->pdata[i], "-I"))
      g_ptr_array_add(inputs, g_strdup((const char *)options->pdata[i] + strlen("-I")));
  g_ptr_array_add(inputs, g_strdup("/usr/local/include"));
  for (const char *const *name = kd_include_variables; *name; name++) {
    const char *list = g_getenv(*name);
    g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
      g_ptr_array_add(inputs, g_strdup(*folder));
  }
}

GPtrArray *kd_host_read_inputs(const KdHostRecipe *recipe) {
  g_autofree char *path = get_list_path(recipe);
  g_autofree char *rule = NULL;
  if (!g_file_get_contents(path, &rule, NULL, NULL) || !g_str_has_prefix(rule, TARGET ":"))
    return NULL;
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GRegex) word = g_regex_new("(?:\\\\[ #]|[^ \\n\\\\])+", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(word, rule + strlen(TARGET ":"), 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *escaped = g_match_info_fetch(match, 0);
    g_ptr_array_add(inputs, g_strcompress(escaped));
    if (!g_file_test(inputs->pdata[inputs->len - 1], G_FILE_TEST_EXISTS))
      return NULL;
  }
  add_search_folders(inputs, recipe->build->variant->options);
  return g_steal_pointer(&inputs);
}
