/* NVIDIA's compute-sanitizer. */

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "runner/backends/cuda/libraries.h"
#include "runner/sanitizer/tool.h"

#define PROGRAM "compute-sanitizer"
#define PREFIX "========="

/* Only memcheck checks addresses, so the others rely on it. Without padding, the end of one array
 * can be the start of the next. */
static const KdSanitizerPass passes[] = {
    {N_("bounds and alignment"),
     KD_STRV("--tool", "memcheck", "--padding", "4096", "--report-api-errors", "no")},
    {N_("races in shared memory"), KD_STRV("--tool", "racecheck")},
    {N_("misused barriers"), KD_STRV("--tool", "synccheck")},
    {N_("uninitialised global memory"), KD_STRV("--tool", "initcheck")},
    {0},
};

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static char *make_message(const char *heading) {
  if (strstr(heading, "Race reported"))
    return g_strdup("Data race in __shared__ memory");
  g_autoptr(GRegex) varying =
      g_regex_new("^(?i:error|warning): | called by threads.*| at (?:\\S*0x|.* in ).*|\\.$",
                  G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(varying, heading, -1, 0, "", 0, NULL);
}

/* Each line has the prefix. A report is a heading and then lines that are indented further. */
char *kd_tool_read_compute_sanitizer(const char *output, KdDefects *defects) {
  const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
  g_autoptr(GRegex) reports =
      g_regex_new("^" PREFIX " (\\S.*)\\n(?:" PREFIX "  +\\S.*\\n)*+", flags, 0, NULL);
  g_autoptr(GRegex) prefix = g_regex_new("^" PREFIX " ", flags, 0, NULL);
  /* "at f(int)+0x50 in k.cu:6", and before CUDA 12.3 "at 0x50 in /a/k.cu:6:f(int)". */
  g_autoptr(GRegex) places = g_regex_new(" in (?<file>[^:\\n]+):(?<line>\\d+)", flags, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  char *complaint = NULL;
  for (g_regex_match(reports, output, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *heading = g_match_info_fetch(match, 1);
    g_autofree char *report = g_regex_replace_literal(prefix, whole, -1, 0, "", 0, NULL);
    g_autofree char *message = make_message(heading);
    if (matches("\\n +(?:at|by thread) |Race reported|^Deadlock", report))
      kd_defects_add(defects, message, report, places, strstr(heading, "Race reported") != NULL);
    else if (!complaint && !matches("^COMPUTE-SANITIZER|^[A-Z]+ SUMMARY: 0 ", heading))
      complaint = g_steal_pointer(&heading);
  }
  return complaint;
}

gboolean kd_tool_use_compute_sanitizer(KdTool *tool, GError **error) {
  g_autofree char *path = g_find_program_in_path(PROGRAM);
  const KdCudaToolkit *toolkit = path ? NULL : kd_cuda_open_nvrtc(0, NULL);
  if (toolkit)
    path = kd_cuda_find_tool(toolkit, PROGRAM, TRUE);
  if (!path)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("Sanitizing CUDA needs compute-sanitizer, which is neither on PATH nor in the "
                     "CUDA toolkit. Install the toolkit’s package cuda-sanitizer."));
  tool->name = PROGRAM;
  tool->passes = passes;
  tool->read = kd_tool_read_compute_sanitizer;
  kd_words_add(tool->command, KD_STRV(path, "--target-processes", "application-only",
                                      "--show-backtrace", "device", "--print-limit", "10000"));
  kd_words_add(tool->options, KD_STRV("-lineinfo"));
  return TRUE;
}
