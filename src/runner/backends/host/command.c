#include "runner/backends/host/command.h"

static gboolean has_option(const GPtrArray *options, const char *pattern) {
  for (guint i = 0; i < options->len; i++)
    if (g_pattern_match_simple(pattern, options->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean kd_host_has_plain_options(const KdHostRecipe *recipe) {
  const GPtrArray *options = recipe->build->variant->options;
  for (guint i = 0; i < options->len; i++)
    if (!g_regex_match_simple("^-(?:[DUI].|[Ogm]|W(?![lap],)|w$|std=|pedantic|pthread$|lm$|-param=|"
                              "f(?!.*(?:profile|plugin|use-ld|lto|module|pch|dump|list|prefix-map|"
                              "branch-probabilities|=.*[/.])))",
                              options->pdata[i], G_REGEX_RAW, 0))
      return FALSE;
  return recipe->compilers->is_plain;
}

static void add_gcc_option(GStrvBuilder *command, gboolean is_nvcc, const char *option) {
  if (is_nvcc)
    g_strv_builder_add(command, "-Xcompiler");
  g_strv_builder_add(command, option);
}

static void add_defaults(GStrvBuilder *command, const KdHostRecipe *recipe, KdHostKind kind,
                         gboolean is_nvcc) {
  const GPtrArray *options = recipe->build->variant->options;
  add_gcc_option(command, is_nvcc, "-fPIC");
  /* The kernel's functions call and inline each other as they would in a program. */
  add_gcc_option(command, is_nvcc, "-fno-semantic-interposition");
  /* Otherwise the loader makes all configurations share a template's static variables. */
  if (kind == KD_HOST_CPP || kind == KD_HOST_CUDA)
    add_gcc_option(command, is_nvcc, "-fvisibility=hidden");
  /* A parameter's value can be longer than its name. Without the excerpt, which would be of the
   * wrong file, a diagnostic has its place and its cause on one line. */
  if (kind == KD_HOST_FORTRAN)
    g_strv_builder_add_many(command, "-ffree-line-length-none", "-fno-diagnostics-show-caret", "-J",
                            recipe->build->folder, NULL);
  if (!has_option(options, "-O*"))
    g_strv_builder_add(command, "-O3");
  if (recipe->uses_openmp && !has_option(options, "-*openmp*"))
    add_gcc_option(command, is_nvcc, "-fopenmp");
}

/* Leaves out those that the compiler would complain of. */
static void add_options(GStrvBuilder *command, const GPtrArray *options, gboolean is_other_language,
                        gboolean drops_linking) {
  for (guint i = 0; i < options->len; i++) {
    const char *option = options->pdata[i];
    if (drops_linking && g_regex_match_simple("^-(?:[lL]|Xlinker)$", option, G_REGEX_RAW, 0))
      i++;
    else if (!(drops_linking && g_regex_match_simple("^-(?:[lL]|Wl,)", option, G_REGEX_RAW, 0)) &&
             !(is_other_language && g_regex_match_simple("^--?std=", option, G_REGEX_RAW, 0)))
      g_strv_builder_add(command, option);
  }
}

/* A library that the linker found through -L must be found again when the kernel is loaded. */
static void add_library_folders(GStrvBuilder *command, const GPtrArray *options) {
  for (guint i = 0; i < options->len; i++) {
    const char *option = options->pdata[i];
    if (!g_str_has_prefix(option, "-L"))
      continue;
    const char *folder = !option[2] && i + 1 < options->len ? options->pdata[i + 1] : option + 2;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_strv_builder_add_many(command, "-Xlinker", "-rpath", "-Xlinker", absolute, NULL);
  }
}

static void add_linking(GStrvBuilder *command, const KdHostRecipe *recipe) {
  const KdHostCompilers *compilers = recipe->compilers;
  add_library_folders(command, recipe->build->variant->options);
  /* The kernel's own function wins even where the C library has one of the same name. */
  g_strv_builder_add_many(command, "-shared", "-Xlinker", "-Bsymbolic", "-Xlinker",
                          "--no-undefined", NULL);
  if (compilers->kind != KD_HOST_CPP && compilers->paths[KD_HOST_CPP])
    g_strv_builder_add(command, "-lstdc++");
  if (compilers->kind != KD_HOST_FORTRAN && compilers->paths[KD_HOST_FORTRAN])
    g_strv_builder_add(command, "-lgfortran");
  if (!recipe->omits_libm)
    g_strv_builder_add(command, "-lm");
}

GStrvBuilder *kd_host_command_new(const KdHostRecipe *recipe, KdHostKind kind, const char *path,
                                  const char *folder, gboolean links, const char *const *inputs) {
  const KdHostCompilers *compilers = recipe->compilers;
  gboolean has_nvcc_options = compilers->kind == KD_HOST_CUDA;
  gboolean is_nvcc = has_nvcc_options && kind != KD_HOST_FORTRAN;
  GStrvBuilder *command = g_strv_builder_new();
  g_strv_builder_add_many(command, compilers->paths[kind], is_nvcc ? "-I" : "-iquote", folder, path,
                          NULL);
  if (links)
    g_strv_builder_addv(command, (const char **)inputs);
  add_defaults(command, recipe, kind, is_nvcc);
  if (is_nvcc == has_nvcc_options)
    add_options(command, recipe->build->variant->options,
                is_nvcc ? kind == KD_HOST_C : kind != compilers->kind, !links && !is_nvcc);
  /* Last, so that the project's own include folders come first. */
  g_strv_builder_add_many(command, "-I", folder, NULL);
  if (links)
    add_linking(command, recipe);
  return command;
}
