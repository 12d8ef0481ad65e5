/* The sanitizers of GCC and Clang, and gfortran's checks of subscripts. */

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/text.h"
#include "runner/backends/host/compiler.h"
#include "runner/sanitizer/tool.h"

static const KdSanitizerPass passes[] = {{N_("bounds and undefined behaviour")}, {0}};

/* Each finds whole reports. The group `what` is the message, and `access` may add to it. */
static const struct {
  const char *report;
  const char *places;
} formats[] = {
    {"^==\\d+==ERROR: AddressSanitizer: (?<what>(?:attempting )?[\\w-]+).*\\n"
     "(?:(?<access>(?:READ|WRITE) of size \\d+).*\\n)?(?:(?!SUMMARY).*\\n)*+",
     "^ +#\\d+ 0x\\w+ in .*? (?<file>/.*?|[^\\s:]+):(?<line>\\d+)(?::(?<column>\\d+))?$"},
    {"^.*: runtime error: (?<what>.*)\\n(?: +#\\d.*\\n)*+",
     "^(?: +#\\d+ 0x\\w+ in .*? )?(?<file>/.*?|[^\\s:]+):(?<line>\\d+)(?::(?<column>\\d+))?"
     "(?:: runtime error|$)"},
    {"^(?:At line .*\\n)?Fortran runtime error: (?<what>.*)\\n",
     "^At line (?<line>\\d+) of file (?<file>.*?)(?: \\(unit .*)?$"},
};

char *kd_tool_read_compiler(const char *output, KdDefects *defects) {
  const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
  g_autoptr(GRegex) own_frames = g_regex_new(
      "^ +#\\d+ .*(?:libffi|kdyno-runner\\+|src/runner/).*\\n(?: +#.*\\n)*+", flags, 0, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(GRegex) reports = g_regex_new(formats[i].report, flags, 0, NULL);
    g_autoptr(GRegex) places = g_regex_new(formats[i].places, flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(reports, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
      g_autofree char *whole = g_match_info_fetch(match, 0);
      g_autofree char *report = g_regex_replace_literal(own_frames, whole, -1, 0, "", 0, NULL);
      g_autofree char *what = g_match_info_fetch_named(match, "what");
      g_autofree char *access = g_match_info_fetch_named(match, "access");
      g_autofree char *message = g_strjoin(": ", what, access && *access ? access : NULL, NULL);
      kd_defects_add(defects, message, report, places, FALSE);
    }
  }
  return NULL;
}

/* NULL if the compiler does not have it. */
static char *find_library(const char *compiler, const char *name) {
  g_autofree char *option = g_strconcat("-print-file-name=", name, NULL);
  int status;
  g_autofree char *path = kd_host_run_compiler((char **)KD_STRV(compiler, option), &status, NULL);
  return path && g_path_is_absolute(g_strstrip(path)) ? g_steal_pointer(&path) : NULL;
}

static char *find_clang_runtime(const char *compiler) {
  struct utsname system;
  uname(&system);
  g_autofree char *older = g_strdup_printf("libclang_rt.asan-%s.so", system.machine);
  return find_library(compiler, "libclang_rt.asan.so") ?: find_library(compiler, older);
}

static gboolean use_sanitizers(KdTool *tool, const KdHostCompilers *compilers, GError **error) {
  const char *compiler = compilers->paths[compilers->kind];
  gboolean is_clang = strstr(compilers->versions[compilers->kind], "clang") != NULL;
  tool->preload = is_clang ? find_clang_runtime(compiler) : find_library(compiler, "libasan.so");
  if (!tool->preload)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("Sanitizing needs AddressSanitizer’s library, which %s does not have. Install "
                     "libasan for GCC, or libclang-rt-dev for Clang."),
                   compiler);
  tool->name = "ASan and UBSan";
  tool->passes = passes;
  tool->read = kd_tool_read_compiler;
  /* AddressSanitizer knows the size of every object, and would report the same access again. */
  kd_words_add(tool->options,
               KD_STRV("-g", "-fno-omit-frame-pointer", "-fsanitize=address,undefined",
                       "-fno-sanitize=object-size", "-fsanitize-recover=address"));
  if (is_clang)
    kd_words_add(tool->options, KD_STRV("-shared-libasan"));
  if (compilers->kind == KD_HOST_FORTRAN)
    kd_words_add(tool->options, KD_STRV("-fcheck=bounds"));
  return TRUE;
}

gboolean kd_tool_use_compiler(KdTool *tool, const KdWorkspace *workspace, GError **error) {
  if (workspace->program->is_prebuilt)
    return kd_fail(error, KD_ERROR_INPUT,
                   _("%s is a prebuilt library, and the sanitizers must compile the kernel."),
                   workspace->program->source_label);
  KdHostCompilers compilers;
  gboolean ok = kd_host_compilers_init(&compilers, workspace, error) &&
                (compilers.kind == KD_HOST_CUDA ? kd_tool_use_compute_sanitizer(tool, error)
                                                : use_sanitizers(tool, &compilers, error));
  kd_host_compilers_clear(&compilers);
  return ok;
}
