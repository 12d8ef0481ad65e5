#include "runner/backends/host/compiler.h"

#include <glib/gi18n.h>
#include <sys/wait.h>

#include "base/error.h"
#include "runner/backends/source.h"

char *kd_host_compiler_find_default(void) {
  return g_find_program_in_path("cc");
}

const char *kd_host_compiler_get_remedy(void) {
  return _("There is no C compiler named “cc”. Install one, for example with “sudo apt install "
           "gcc”, or name a compiler in the project.");
}

/* Gives all that the program printed. It speaks English, so that its errors can be found. */
static char *run(char **argv, int *status, GError **error) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  g_autoptr(GError) cause = NULL;
  if (g_spawn_sync(NULL, argv, environment, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, status,
                   &cause))
    return g_strconcat(out, err, NULL);
  g_set_error(error, KD_ERROR, KD_ERROR_DEVICE, _("The compiler could not be started: %s"),
              cause->message);
  return NULL;
}

static gboolean mentions_openmp(const char *text) {
  return g_regex_match_simple("^\\s*#\\s*(?:pragma\\s+omp\\b|include\\s*[<\"]omp\\.h)|"
                              "_Pragma\\s*\\(\\s*\"omp\\b",
                              text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* The tuner sends the headers that the kernel includes, and no others. */
static gboolean headers_mention_openmp(const char *folder) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (g_regex_match_simple("\\.(?:h|hh|hpp|c|inc|inl)$", name, G_REGEX_RAW, 0) &&
                g_file_get_contents(path, &text, NULL, NULL)
            ? mentions_openmp(text)
            : headers_mention_openmp(path))
      return TRUE;
  }
  return FALSE;
}

gboolean kd_host_compiler_init(KdHostCompiler *compiler, const KdWorkspace *workspace,
                               GError **error) {
  const char *named = workspace->job->compiler;
  compiler->workspace = workspace;
  compiler->path = named ? g_find_program_in_path(named) : kd_host_compiler_find_default();
  if (!compiler->path && !named)
    return kd_fail(error, KD_ERROR_DEVICE, "%s", kd_host_compiler_get_remedy());
  if (!compiler->path)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("The compiler “%s” was not found. Install it, or give its full path in the "
                     "project."),
                   named);
  int status;
  compiler->version = run((char *[]){compiler->path, "--version", NULL}, &status, error);
  if (!compiler->version)
    return FALSE;
  g_strchug(compiler->version);
  compiler->version[strcspn(compiler->version, "\n")] = '\0';
  compiler->source_uses_openmp =
      mentions_openmp(workspace->source) || headers_mention_openmp(workspace->files);
  return TRUE;
}

void kd_host_compiler_clear(KdHostCompiler *compiler) {
  g_clear_pointer(&compiler->path, g_free);
  g_clear_pointer(&compiler->version, g_free);
}

char *kd_host_compiler_get_library(const KdBuild *build) {
  return g_build_filename(build->folder, "kernel.so", NULL);
}

static gboolean has_option(const GPtrArray *options, const char *pattern) {
  for (guint i = 0; i < options->len; i++)
    if (g_pattern_match_simple(pattern, options->pdata[i]))
      return TRUE;
  return FALSE;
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

static char **make_command(const KdHostCompiler *compiler, const KdBuild *build,
                           const char *source) {
  const GPtrArray *options = build->variant->options;
  g_autofree char *library = kd_host_compiler_get_library(build);
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  /* The kernel's functions call and inline each other as they would in a program, even where the
   * C library has one of the same name. */
  g_strv_builder_add_many(command, compiler->path, "-shared", "-fPIC",
                          "-fno-semantic-interposition", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-iquote",
                          compiler->workspace->source_folder, "-o", library, source, NULL);
  if (!has_option(options, "-O*"))
    g_strv_builder_add(command, "-O3");
  if (compiler->source_uses_openmp && !has_option(options, "-*openmp*"))
    g_strv_builder_add(command, "-fopenmp");
  for (guint i = 0; i < options->len; i++)
    g_strv_builder_add(command, options->pdata[i]);
  add_library_folders(command, options);
  /* Last, so that the project's own include folders come first. */
  g_strv_builder_add_many(command, "-I", compiler->workspace->source_folder, "-lm", NULL);
  return g_strv_builder_end(command);
}

gboolean kd_host_compiler_build(const KdHostCompiler *compiler, const KdBuild *build,
                                KdReport *report, GError **error) {
  g_autofree char *source = g_build_filename(build->folder, "kdyno-kernel.c", NULL);
  g_autofree char *text = kd_source_prepare(compiler->workspace, build->variant, error);
  if (!text || !g_file_set_contents_full(source, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
    return FALSE;

  g_auto(GStrv) command = make_command(compiler, build, source);
  int status;
  g_autofree char *log = run(command, &status, error);
  if (!log)
    return FALSE;
  report->log = kd_source_clean_log(compiler->workspace, log);
  if (WIFSIGNALED(status))
    return kd_fault(error, KD_STATUS_COMPILE, _("The compiler was ended by a signal: %s"),
                    g_strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == 0)
    return TRUE;
  g_autofree char *cause = kd_source_find_cause(report->log);
  if (cause)
    return kd_fault(error, KD_STATUS_COMPILE, "%s", cause);
  return kd_fault(error, KD_STATUS_COMPILE, _("The compiler failed with status %d and no message."),
                  WEXITSTATUS(status));
}
