/* The input's first byte picks a tool. The parts of the rest are what it printed, and what it
 * printed with line information. */

#include "analysis/code-facts.h"
#include "assembly/reading.h"
#include "fuzz.h"

static char *name_file(const char *path, gconstpointer data) {
  return g_str_has_prefix(path, "/usr/") ? NULL : g_strdup(path);
}

static char *demangle(const char *symbol) {
  return g_strconcat(symbol, "(…)::", symbol, NULL);
}

static void check_places(const KdListing *listing) {
  guint lines = 0;
  for (const char *at = listing->text; *at; at++)
    lines += *at == '\n';
  g_assert_cmpuint(listing->origins->len, ==, lines);
  for (guint i = 0; i < lines; i++) {
    KdSourcePlace place;
    if (!kd_listing_get_place(listing, i, &place))
      continue;
    while (kd_listing_get_caller(listing, &place))
      check_text(place.file);
    g_autoptr(GArray) found = kd_listing_find_lines(listing, place.file, place.line);
    gboolean is_found = FALSE;
    for (guint j = 0; j < found->len; j++)
      is_found |= g_array_index(found, guint, j) == i;
    g_assert_true(is_found);
  }
}

void fuzz_assembly(const char *data, gsize size) {
  if (size == 0)
    return;
  enum { FORMS = KD_PRINTED_SPIRV + 1 };
  guint8 mode = data[0];
  g_autoptr(GPtrArray) parts = split_parts(data + 1, size - 1);
  g_autofree char *code = get_text(parts, 0);
  g_autofree char *located = parts->len > 1 ? get_text(parts, 1) : NULL;
  KdPrintedCode printed = {
      mode % FORMS, code,      located, "_Z1kPf", mode / FORMS % 2 ? "k.ptx" : NULL,
      "k",          name_file, NULL,    demangle};
  g_autoptr(KdListing) listing = kd_listing_read(&printed);
  check_text(listing->text);
  check_places(listing);
  KdMix mix = kd_mix_count(listing);
  g_assert_cmpuint(mix.instructions, <=, listing->origins->len);
  g_array_unref(kd_code_facts_list((KdCodeSide){NULL, &mix}, (KdCodeSide){0}));

  /* A runner may send any text as a listing of any dialect. */
  g_autoptr(KdListing) sent = kd_listing_new_plain(mode % (KD_DIALECT_OTHER + 1), code, NULL);
  kd_mix_count(sent);
}
