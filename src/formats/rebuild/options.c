/* One kernel's compiler, macros and options, as an application would give them. */

#include "formats/c-text.h"
#include "formats/rebuild/rebuild-private.h"
#include "source/flags.h"

static gboolean is_parameter(const KdMacro *macro) {
  return macro && macro->origin == KD_MACRO_PARAMETER;
}

/* The text that an option such as -D gives, in its own word or the next, which `index` moves to. */
static const char *read_operand(const GPtrArray *options, guint *index, const char *option,
                                const char *letter, const char *word) {
  if (g_str_equal(option, letter) || g_str_equal(option, word))
    return *index + 1 < options->len ? options->pdata[++*index] : NULL;
  if (g_str_has_prefix(option, word) && option[strlen(word)] == '=')
    return option + strlen(word) + 1;
  return g_str_has_prefix(option, letter) ? option + strlen(letter) : NULL;
}

static void define(KdRebuild *rebuild, const char *definition) {
  g_autofree char *name = g_strndup(definition, strcspn(definition, "="));
  const char *text = definition[strlen(name)] ? definition + strlen(name) + 1 : "1";
  if (!kd_c_is_macro_head(name) || !kd_c_stays_on_its_line(text))
    g_ptr_array_add(rebuild->options, g_strconcat("-D", definition, NULL));
  else if (!is_parameter(kd_rebuild_find_macro(rebuild, name)))
    kd_rebuild_set_macro(rebuild, name, text, KD_MACRO_OPTION);
}

static void undefine(KdRebuild *rebuild, const char *name) {
  KdMacro *macro = kd_rebuild_find_macro(rebuild, name);
  if (!macro)
    g_ptr_array_add(rebuild->options, g_strconcat("-U", name, NULL));
  else if (!is_parameter(macro))
    g_ptr_array_remove(rebuild->macros, macro);
}

static guint64 get_generation(const char *architecture) {
  return g_ascii_strtoull(architecture + strlen("sm_"), NULL, 10);
}

/* The run compiled for its device, whatever the project names, unless that is a form of it. */
static void add_architecture(KdRebuild *rebuild, const char *named) {
  named += *named == '=';
  const char *measured = rebuild->architecture;
  g_autofree char *own = g_strconcat("sm_", named + strcspn(named, "0123456789"), NULL);
  if (measured)
    named = get_generation(own) == get_generation(measured) ? own : measured;
  g_ptr_array_add(rebuild->options, g_strconcat("-arch=", named, NULL));
}

static void add_option(KdRebuild *rebuild, const GPtrArray *options, guint *index) {
  const char *option = options->pdata[*index];
  gboolean is_cuda = kd_language_is_cuda(rebuild->language);
  const char *definition = read_operand(options, index, option, "-D", "--define-macro");
  const char *removal =
      definition ? NULL : read_operand(options, index, option, "-U", "--undefine-macro");
  const char *architecture =
      definition || removal || !is_cuda
          ? NULL
          : read_operand(options, index, option, "-arch", "--gpu-architecture");
  g_auto(GStrv) listed =
      definition && rebuild->uses_nvcc ? kd_flags_split_macros(definition) : NULL;
  if (listed)
    for (char **each = listed; *each; each++)
      define(rebuild, *each);
  else if (definition)
    define(rebuild, definition);
  else if (removal)
    undefine(rebuild, removal);
  else if (architecture)
    add_architecture(rebuild, architecture);
  /* NVRTC gives the level to the GPU's assembler; nvcc would give it to the host's compiler. */
  else if (is_cuda && !rebuild->was_built_by_nvcc &&
           g_regex_match_simple("^-O[0-3]$", option, G_REGEX_RAW, 0))
    g_ptr_array_add(rebuild->options, g_strconcat("-Xptxas=", option, NULL));
  else
    g_ptr_array_add(rebuild->options, g_strdup(option));
  /* What follows such an option is another program's. */
  if (g_regex_match_simple("^(?:-X[a-z]+|--\\w+-options)$", option, G_REGEX_RAW, 0) &&
      *index + 1 < options->len)
    g_ptr_array_add(rebuild->options, g_strdup(options->pdata[++*index]));
}

static gboolean is_the_tuners(const char *name) {
  return g_regex_match_simple("^(?:(?:grid|block)_size_[xyz]|kernel_tuner)$", name, G_REGEX_RAW, 0);
}

/* A compiler reads its options before the lines that a run puts ahead of the source. */
static void add_macros_and_options(KdRebuild *rebuild, const KdVariant *variant) {
  for (guint i = 0; i < variant->options->len; i++)
    add_option(rebuild, variant->options, &i);
  for (guint i = 0; i < variant->defines->len; i++) {
    const KdDefine *line = variant->defines->pdata[i];
    if (!is_parameter(kd_rebuild_find_macro(rebuild, line->name)))
      kd_rebuild_set_macro(rebuild, line->name, line->text,
                           is_the_tuners(line->name) ? KD_MACRO_TUNER : KD_MACRO_OPTION);
  }
}

static const char *get_only_file(const KdKernelKeys *keys) {
  return cJSON_GetStringValue(keys->files.json) ?: "";
}

static void add_usual_options(KdRebuild *rebuild, const KdKernelKeys *keys) {
  gboolean has_level =
      g_regex_match_simple("\\.so(?:\\.\\d+)*$", get_only_file(keys), G_REGEX_RAW, 0);
  for (guint i = 0; i < rebuild->options->len; i++)
    has_level |= g_str_has_prefix(rebuild->options->pdata[i], "-O");
  if (kd_language_is_host(rebuild->language) && !has_level)
    g_ptr_array_add(rebuild->options, g_strdup("-O3"));
  if (kd_language_has_syntax(rebuild->language, KD_SYNTAX_FORTRAN)) {
    g_ptr_array_add(rebuild->options, g_strdup("-cpp"));
    g_ptr_array_add(rebuild->options, g_strdup("-ffree-line-length-none"));
  }
  gboolean has_target = g_str_has_suffix(get_only_file(keys), ".spv");
  for (guint i = 0; i < rebuild->options->len; i++)
    has_target |= g_str_has_prefix(rebuild->options->pdata[i], "--target-env");
  if (kd_language_is_shader(rebuild->language) && !has_target)
    g_ptr_array_add(rebuild->options, g_strdup(KD_USUAL_SHADER_TARGET));
  if (kd_language_get(rebuild->language)->has_nvcc && kd_node_first_or_self(keys->linked).json)
    g_ptr_array_add(rebuild->options, g_strdup("-rdc=true"));
}

static void read_tools(KdRebuild *rebuild, const KdKernelKeys *keys) {
  rebuild->is_generated = keys->generator.json != NULL;
  rebuild->uses_nvcc = kd_language_get(rebuild->language)->has_nvcc;
  if (!kd_language_is_host(rebuild->language))
    return;
  rebuild->compiler = g_strdup(kd_node_text(keys->compiler));
  rebuild->uses_nvcc = rebuild->compiler ? g_regex_match_simple("(?:^|/)nvcc[^/]*$",
                                                                rebuild->compiler, G_REGEX_RAW, 0)
                                         : g_str_has_suffix(get_only_file(keys), ".cu");
}

void kd_rebuild_read_options(KdRebuild *rebuild, const KdKernelKeys *keys,
                             const KdVariant *variant) {
  read_tools(rebuild, keys);
  add_macros_and_options(rebuild, variant);
  add_usual_options(rebuild, keys);
}
