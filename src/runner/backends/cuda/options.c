#include "runner/backends/cuda/options.h"

#include <string.h>

#define FOR_PTXAS "-Xptxas="
#define ARCHITECTURE "-arch="
#define REGISTER_CAP "-maxrregcount="

/* Options whose value may be the next string, and the one spelling that we give each. */
static const struct {
  const char *name, *spelling;
} valued[] = {
    {"-Xptxas", FOR_PTXAS},
    {"--ptxas-options", FOR_PTXAS},
    {"-arch", ARCHITECTURE},
    {"--gpu-architecture", ARCHITECTURE},
    {"-maxrregcount", REGISTER_CAP},
    {"--maxrregcount", REGISTER_CAP},
    {"-std", "-std="},
    {"--std", "-std="},
    {"-I", "-I"},
    {"-D", "-D"},
    {"-U", "-U"},
};

/* Moves `*index` past a value that it takes. */
static char *spell(const GPtrArray *given, guint *index) {
  const char *option = given->pdata[*index];
  /* NVRTC has no levels of its own. */
  if (g_regex_match_simple("^-O[0-3]$", option, 0, 0))
    return g_strconcat(FOR_PTXAS, option, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(valued); i++) {
    if (!g_str_has_prefix(option, valued[i].name))
      continue;
    const char *rest = option + strlen(valued[i].name);
    if (*rest == '=' || *rest == ' ')
      return g_strconcat(valued[i].spelling, rest + 1, NULL);
    if (!*rest && *index + 1 < given->len)
      return g_strconcat(valued[i].spelling, given->pdata[++*index], NULL);
  }
  return g_strdup(option);
}

GPtrArray *kd_cuda_translate_options(const GPtrArray *given, char **target) {
  GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *specific = g_strdup_printf("^" ARCHITECTURE "%s[af]$", *target);
  for (guint i = 0; i < given->len; i++) {
    g_autofree char *option = spell(given, &i);
    if (!g_str_has_prefix(option, ARCHITECTURE)) {
      g_ptr_array_add(options, g_steal_pointer(&option));
    } else if (g_regex_match_simple(specific, option, 0, 0)) {
      g_free(*target);
      *target = g_strdup(option + strlen(ARCHITECTURE));
    }
  }
  return options;
}

void kd_cuda_add_ptxas_options(GPtrArray *arguments, const GPtrArray *options, const char *prefix) {
  for (guint i = 0; i < options->len; i++) {
    const char *option = options->pdata[i];
    if (g_str_has_prefix(option, REGISTER_CAP) || g_str_equal(option, "-lineinfo"))
      g_ptr_array_add(arguments, g_strconcat(prefix, option, NULL));
    if (!g_str_has_prefix(option, FOR_PTXAS))
      continue;
    g_auto(GStrv) words = g_strsplit_set(option + strlen(FOR_PTXAS), ", ", -1);
    for (char **word = words; *word; word++)
      if (**word)
        g_ptr_array_add(arguments, g_strconcat(prefix, *word, NULL));
  }
}
