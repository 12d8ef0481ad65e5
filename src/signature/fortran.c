#include "signature/readers.h"

/* Only names are read: whether a scalar goes by reference is for the back end to settle. */
#define GAP "(?:[\\s&]|![^\\n]*+)*+"
/* To GRegex, \w is also a byte that would be a letter in Latin-1. */
#define NAME "([A-Za-z0-9_]++)"
static const char PROCEDURE[] =
    "^[ \\t]*+(?:(?:pure|recursive|real|integer|double[ \\t]++precision)(?:\\([\\w =]*+\\))?[ "
    "\\t]++){0,4}"
    "(?:subroutine|function)[ \\t]++" NAME "[ \\t]*+\\((?:((?:[\\w\\s,&]|![^\\n]*+)*+)\\))?";
static const char ARGUMENT[] = "\\G" GAP NAME GAP "(?:,|\\z)";

static void read_names(const KdSignatureSource *source, const GRegex *regex, const char *list,
                       KdSignature *signature) {
  g_autoptr(GMatchInfo) match = NULL;
  int end = 0;
  for (g_regex_match(regex, list, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    KdSignatureParameter parameter = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 1),
                                      signature->line};
    g_match_info_fetch_pos(match, 0, NULL, &end);
    if (source->macros && g_strv_contains(source->macros, parameter.name))
      signature->is_certain = FALSE;
    g_array_append_val(signature->parameters, parameter);
  }
  signature->required = signature->parameters->len;
  if (list[end] || end == 0)
    signature->is_certain = FALSE;
}

static void read_text(const KdSignatureSource *source, guint position, const char *wanted,
                      GPtrArray *found) {
  gsize size = 0;
  const char *data = g_bytes_get_data(source->texts->pdata[position], &size);
  g_autofree char *text = g_strndup(data ? data : "", size);
  g_autoptr(GRegex) procedure =
      g_regex_new(PROCEDURE, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GRegex) argument = g_regex_new(ARGUMENT, G_REGEX_RAW, 0, NULL);
  gboolean has_macros = g_regex_match_simple("#[ \\t]*+define", text, G_REGEX_RAW, 0);
  g_autoptr(GMatchInfo) match = NULL;
  guint line = 1;
  int counted = 0;
  for (g_regex_match(procedure, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    int start = 0;
    for (g_match_info_fetch_pos(match, 0, &start, NULL); counted < start; counted++)
      line += text[counted] == '\n';
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *list = g_match_info_fetch(match, 2);
    if (wanted && g_ascii_strcasecmp(name, wanted) != 0)
      continue;
    KdSignature *signature = kd_signatures_add(found, name, position, line);
    signature->is_certain = !has_macros;
    read_names(source, argument, list ? list : "", signature);
  }
}

void kd_fortran_read(const KdSignatureSource *source, const char *wanted, GPtrArray *found) {
  for (guint i = 0; i < source->texts->len; i++)
    read_text(source, i, wanted, found);
}
