/* Oclgrind, which interprets OpenCL kernels in place of a driver. */

#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "runner/sanitizer/tool.h"

/* A whole launch can take minutes, so the two work-groups at its ends come first. An optimiser
 * removes reads of what was never written, and makes code that Oclgrind cannot always load. Each
 * read outside an array would show as one of those too, so they get passes of their own. */
static const KdSanitizerPass passes[] = {
    {N_("bounds and races in the first and last work-group"), KD_STRV("--quick", "--data-races"),
     KD_STRV("-cl-opt-disable")},
    {N_("uninitialised values in the first and last work-group"),
     KD_STRV("--quick", "--uninitialized"), KD_STRV("-cl-opt-disable")},
    {N_("bounds and races in all work-groups"), KD_STRV("--data-races"),
     KD_STRV("-cl-opt-disable")},
    {N_("uninitialised values in all work-groups"), KD_STRV("--uninitialized"),
     KD_STRV("-cl-opt-disable")},
    {0},
};

/* A report is a heading and then lines that start with a tab. */
char *kd_tool_read_oclgrind(const char *output, KdDefects *defects) {
  const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE;
  g_autoptr(GRegex) reports = g_regex_new("^(\\S.*)\\n(?:\\t.*\\n)++", flags, 0, NULL);
  g_autoptr(GRegex) places =
      g_regex_new("^\\tAt line (?<line>\\d+)(?: \\(column (?<column>\\d+)\\))? of (?<file>.*):$",
                  flags, 0, NULL);
  g_autoptr(GRegex) address = g_regex_new(" address 0x[0-9a-f]+", flags, 0, NULL);
  /* It quotes the line of that number in the text with our defines, which is another line. */
  g_autoptr(GRegex) excerpt = g_regex_new("^\\tAt line .*\\n\\K\\t  .*\\n", flags, 0, NULL);
  /* It could not interpret the kernel, and whatever it says after that follows from it. */
  g_autoptr(GRegex) fatal = g_regex_new("^OCLGRIND FATAL ERROR.*\\n(.*)", flags, 0, NULL);
  g_autoptr(GMatchInfo) failure = NULL;
  int end = (int)strlen(output);
  if (g_regex_match(fatal, output, 0, &failure))
    g_match_info_fetch_pos(failure, 0, &end, NULL);

  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match_full(reports, output, end, 0, 0, &match, NULL); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *heading = g_match_info_fetch(match, 1);
    if (!strstr(whole, "\tKernel:") && !strstr(whole, "\tWork-group:"))
      continue;
    g_autofree char *message = g_regex_replace_literal(address, heading, -1, 0, "", 0, NULL);
    g_autofree char *report = g_regex_replace_literal(excerpt, whole, -1, 0, "", 0, NULL);
    kd_defects_add(defects, message, report, places, strstr(heading, "data race") != NULL);
  }
  return g_match_info_matches(failure) ? g_strstrip(g_match_info_fetch(failure, 1)) : NULL;
}

gboolean kd_tool_use_oclgrind(KdTool *tool, GError **error) {
  g_autofree char *path = g_find_program_in_path("oclgrind");
  if (!path)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("Sanitizing OpenCL needs Oclgrind, which is not on PATH. Install it with "
                     "“sudo apt install oclgrind”."));
  tool->name = "Oclgrind";
  tool->passes = passes;
  tool->device = "opencl:0:0";
  tool->read = kd_tool_read_oclgrind;
  /* The real device has judged the limits. After its usual 1000 reports, which one line can give,
   * Oclgrind would hide the other lines. */
  kd_words_add(tool->command, KD_STRV(path, "--max-wgsize", "65536", "--local-mem-size", "67108864",
                                      "--constant-mem-size", "67108864", "--global-mem-size",
                                      "2147483647", "--max-errors", "100000"));
  /* Unoptimised, a function that is only inline has no body to call. */
  kd_words_add(tool->options, KD_STRV("-Dinline=", "-D__inline="));
  return TRUE;
}
