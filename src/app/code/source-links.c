#include "app/code/source-links.h"

#include <glib/gi18n.h>

#include "source/saved.h"

static gboolean has_compiled_text(const KdCompiledCode *code, KdSource *source) {
  if (!code->stored)
    return TRUE;
  const char *stored = g_hash_table_lookup(code->stored->sources, kd_source_get_label(source));
  g_autofree char *text = kd_source_to_text(source);
  g_autoptr(GBytes) edited = g_bytes_new_static(text, strlen(text));
  g_autoptr(GBytes) compiled = stored ? g_bytes_new_static(stored, strlen(stored)) : NULL;
  return compiled && kd_saved_source_gives(edited, compiled);
}

GArray *kd_source_links_find_lines(KdDocument *document, const KdCompiledCode *code,
                                   const KdListing *listing, KdSource *source) {
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(source);
  GtkTextIter cursor;
  gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
  for (guint i = 0; i < listing->files->len; i++) {
    const char *file = listing->files->pdata[i];
    if (kd_document_find_source(document, file) == source && has_compiled_text(code, source))
      return kd_listing_find_lines(listing, file, gtk_text_iter_get_line(&cursor) + 1);
  }
  return g_array_new(FALSE, FALSE, sizeof(guint));
}

gboolean kd_source_links_find_place(KdDocument *document, const KdCompiledCode *code,
                                    const KdListing *listing, guint index, gboolean outermost,
                                    KdSourcePlace *found) {
  gboolean is_found = FALSE;
  KdSourcePlace place;
  for (gboolean has = kd_listing_get_place(listing, index, &place); has && (outermost || !is_found);
       has = kd_listing_get_caller(listing, &place)) {
    KdSource *source = kd_document_find_source(document, place.file);
    if (source && has_compiled_text(code, source)) {
      *found = place;
      is_found = TRUE;
    }
  }
  return is_found;
}

char *kd_source_links_describe(const KdListing *listing, guint index) {
  KdSourcePlace place;
  if (!kd_listing_get_place(listing, index, &place))
    return NULL;
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s:%u", place.file, place.line);
  while (kd_listing_get_caller(listing, &place))
    g_string_append_printf(text, _(", inlined at %s:%u"), place.file, place.line);
  return g_string_free(text, FALSE);
}
