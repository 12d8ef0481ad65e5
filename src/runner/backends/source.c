#include "runner/backends/source.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

enum {
  MAX_LOG_BYTES = 64 << 10, /* the first errors are the ones that matter */
  MAX_CAUSE_CHARACTERS = 400,
};

static void append_line_directive(GString *text, const char *file) {
  g_string_append(text, "#line 1 \"");
  for (const char *c = file; *c; c++) {
    if (*c == '"' || *c == '\\' || *c == '?')
      g_string_append_c(text, '\\');
    g_string_append_c(text, g_ascii_iscntrl(*c) ? ' ' : *c);
  }
  g_string_append(text, "\"\n");
}

const char *kd_source_skip_mark(const char *text) {
  const char *mark = "\xEF\xBB\xBF";
  return g_str_has_prefix(text, mark) ? text + strlen(mark) : text;
}

char *kd_source_prepare_text(const KdVariant *variant, const char *source, const char *label) {
  GString *text = g_string_new(NULL);
  append_line_directive(text, "<parameters>");
  for (guint i = 0; i < variant->defines->len; i++) {
    const KdDefine *define = variant->defines->pdata[i];
    g_autofree char *one_line = g_strdelimit(g_strdup(define->text), "\r\n", ' ');
    g_string_append_printf(text, "#define %s %s\n", define->name, one_line);
  }
  append_line_directive(text, label);
  g_string_append(text, kd_source_skip_mark(source));
  return g_string_free(text, FALSE);
}

/* Keeps the search for the last leading include short. */
enum { LONGEST_INCLUDES_BYTES = 16 << 10 };

/* A backslash, or the trigraph for it, could join lines and so ends the search. */
gsize kd_source_measure_includes(const char *text) {
  g_autofree char *start = g_strndup(text, LONGEST_INCLUDES_BYTES);
  g_autoptr(GRegex) regex = g_regex_new("\\A(?:\\xEF\\xBB\\xBF)?"
                                        "(?:(?:[ \\t\\r\\n]++|//[^\\r\\n]*+|(?>/\\*.*?\\*/))*+"
                                        "#[ \\t]*include[ \\t]*<[\\w./+-]+>[ "
                                        "\\t]*(?://[^\\r\\n]*+|(?>/\\*.*?\\*/))?[ \\t]*\\r?\\n)++",
                                        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  int end = 0;
  if (g_regex_match(regex, start, 0, &match))
    g_match_info_fetch_pos(match, 0, NULL, &end);
  start[end] = '\0';
  return g_regex_match_simple("(?:\\\\|\\?\\?/)\\s*\\n|\\r(?!\\n)", start, G_REGEX_RAW, 0) ? 0
                                                                                           : end;
}

static void read_input_from(gpointer descriptor) {
  dup2(GPOINTER_TO_INT(descriptor), STDIN_FILENO);
}

static gboolean run_generator(const KdWorkspace *workspace, const char *configuration, char **out,
                              char **err, int *status, GError **error) {
  /* A file rather than a pipe, so that a generator need not read it. */
  int input = memfd_create("configuration", MFD_CLOEXEC);
  if (input < 0)
    return kd_fail(error, KD_ERROR_RUNNER, _("The generator's input could not be made: %s"),
                   g_strerror(errno));
  dprintf(input, "%s\n", configuration ? configuration : "{}");
  lseek(input, 0, SEEK_SET);
  g_autoptr(GPtrArray) command = g_ptr_array_new();
  g_ptr_array_extend(command, workspace->job->generator, NULL, NULL);
  g_ptr_array_add(command, NULL);
  g_autoptr(GError) cause = NULL;
  g_spawn_sync(workspace->directory, (char **)command->pdata, NULL, G_SPAWN_SEARCH_PATH,
               read_input_from, GINT_TO_POINTER(input), out, err, status, &cause);
  close(input);
  if (cause)
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("The generator could not be started: %s. Install it or give its full path; "
                     "put a script's interpreter first in the command."),
                   cause->message);
  return TRUE;
}

/* The end of its standard error, which is where a traceback names the cause. */
static char *get_last_words(const KdWorkspace *workspace, const char *err) {
  gsize length = strlen(err);
  g_autofree char *log =
      kd_source_clean_log(workspace, err + length - MIN(length, (gsize)MAX_LOG_BYTES));
  if (!log)
    return g_strdup(_("It gave no message."));
  g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
  g_autofree char *line = g_regex_replace_literal(spaces, log, -1, 0, " ", 0, NULL);
  glong excess = g_utf8_strlen(line, -1) - MAX_CAUSE_CHARACTERS;
  return excess > 0 ? g_strconcat("…", g_utf8_offset_to_pointer(line, excess), NULL)
                    : g_steal_pointer(&line);
}

char *kd_source_get_text(const KdWorkspace *workspace, const KdVariant *variant, GError **error) {
  if (workspace->job->generator->len == 0)
    return g_strdup(workspace->source);
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status;
  if (!run_generator(workspace, variant->configuration, &out, &err, &status, error))
    return NULL;
  if (status == 0 && *out)
    return g_steal_pointer(&out);
  g_autofree char *words = get_last_words(workspace, err);
  if (WIFSIGNALED(status))
    g_set_error(error, KD_FAULT, KD_STATUS_COMPILE,
                _("The generator was ended by a signal (%s). %s"), g_strsignal(WTERMSIG(status)),
                words);
  else if (status != 0)
    g_set_error(error, KD_FAULT, KD_STATUS_COMPILE, _("The generator failed with status %d. %s"),
                WEXITSTATUS(status), words);
  else
    g_set_error(error, KD_FAULT, KD_STATUS_COMPILE, _("The generator printed no source. %s"),
                words);
  return NULL;
}

char *kd_source_prepare(const KdWorkspace *workspace, const KdVariant *variant, GError **error) {
  g_autofree char *text = kd_source_get_text(workspace, variant, error);
  return text ? kd_source_prepare_text(variant, text, workspace->job->source_label) : NULL;
}

static void replace_folder(GString *log, const char *folder, const char *label) {
  g_autofree char *from = g_strconcat(folder, "/", NULL);
  g_autofree char *to = g_str_equal(label, ".") ? g_strdup("") : g_strconcat(label, "/", NULL);
  g_string_replace(log, from, to, 0);
}

char *kd_source_clean_log(const KdWorkspace *workspace, const char *log) {
  g_autoptr(GString) text = g_string_new_len(log, strnlen(log, MAX_LOG_BYTES));
  g_autofree char *label_folder = g_path_get_dirname(workspace->job->source_label);
  replace_folder(text, workspace->source_folder, label_folder);
  replace_folder(text, workspace->directory, ".");
  replace_folder(text, workspace->files, ".");

  /* What remains are build products and temporary files, whose names differ every time. */
  g_autofree char *folder = g_regex_escape_string(workspace->folder, -1);
  g_autofree char *pattern = g_strdup_printf("%s/(?:builds|tmp)/[^\\s:'\"]+", folder);
  g_autoptr(GRegex) scratch = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autofree char *clean =
      g_regex_replace_literal(scratch, text->str, -1, 0, workspace->job->source_label, 0, NULL);
  return *g_strchomp(clean) ? g_utf8_make_valid(clean, -1) : NULL;
}

char *kd_source_find_cause(const char *log) {
  /* Best first. A linker's own line says more than the driver's "ld returned 1 exit status". */
  static const char *const patterns[] = {
      "(?:undefined reference to|undefined symbol:|multiple definition of|cannot find -l).*",
      "^(?!collect2)(?!.*linker command failed)(?:\\S.*: )?(?:fatal )?error\\b.*",
      "^\\S.*\\berror\\b.*",
      "\\S.*",
  };
  for (guint i = 0; log && i < G_N_ELEMENTS(patterns); i++) {
    g_autoptr(GRegex) regex =
        g_regex_new(patterns[i], G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, log, 0, &match)) {
      g_autofree char *line = g_match_info_fetch(match, 0);
      return g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_CAUSE_CHARACTERS));
    }
  }
  return NULL;
}
