#include "app/document/source.h"

#include <glib/gi18n.h>

#include "source/saved.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Filling a text buffer, and laying out one line, both happen on the main loop. */
#define MAX_SHOWN_BYTES (2 << 20)
#define MAX_LINE_BYTES 20000

struct _KdSource {
  GtkSourceBuffer parent;
  char *path;
  char *label;
  GBytes *on_disk;
  GBytes *conflicting; /* what another program wrote while there were unsaved edits */
  gboolean is_reloading;
  const char *restriction;
  gboolean has_mark;
  gboolean has_crlf;
};

G_DEFINE_FINAL_TYPE(KdSource, kd_source, GTK_SOURCE_TYPE_BUFFER)

/* A file with mixed endings is left as it is, so that a save changes only the edited lines. */
static gboolean ends_all_lines_in_crlf(const char *text) {
  const char *end = strchr(text, '\n');
  if (!end)
    return FALSE;
  for (; end; end = strchr(end + 1, '\n'))
    if (end == text || end[-1] != '\r')
      return FALSE;
  return TRUE;
}

static gboolean is_too_large(const char *data, gsize size) {
  if (size > MAX_SHOWN_BYTES)
    return TRUE;
  gsize line = 0;
  for (gsize i = 0; i < size && line <= MAX_LINE_BYTES; i++)
    line = data[i] == '\n' ? 0 : line + 1;
  return line > MAX_LINE_BYTES;
}

static char *join_with(const char *text, const char *from, const char *to) {
  g_auto(GStrv) lines = g_strsplit(text, from, -1);
  return g_strjoinv(to, lines);
}

static char *decode(KdSource *self, GBytes *contents) {
  gsize size;
  const char *data = g_bytes_get_data(contents, &size);
  self->restriction = NULL;
  if (is_too_large(data, size)) {
    self->restriction =
        _("This file, or a line in it, is too long to show. It can still be tuned.");
    size = 0;
  } else if (size && !g_utf8_validate_len(data, size, NULL)) {
    self->restriction =
        _("This file is not UTF-8 text, so it is read-only. It can still be tuned.");
  }
  g_autofree char *whole = g_utf8_make_valid(size ? data : "", size);
  self->has_mark = g_str_has_prefix(whole, BYTE_ORDER_MARK);
  const char *text = self->has_mark ? whole + strlen(BYTE_ORDER_MARK) : whole;
  self->has_crlf = ends_all_lines_in_crlf(text);
  return self->has_crlf ? join_with(text, "\r\n", "\n") : g_strdup(text);
}

static void set_text(KdSource *self, const char *text) {
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self);
  GtkTextIter start, end;
  gtk_text_buffer_get_iter_at_mark(buffer, &start, gtk_text_buffer_get_insert(buffer));
  int line = gtk_text_iter_get_line(&start);
  gtk_text_buffer_begin_user_action(buffer);
  gtk_text_buffer_get_bounds(buffer, &start, &end);
  gtk_text_buffer_delete(buffer, &start, &end);
  gtk_text_buffer_insert(buffer, &start, text, -1);
  gtk_text_buffer_end_user_action(buffer);
  gtk_text_buffer_get_iter_at_line(buffer, &start, line);
  gtk_text_buffer_place_cursor(buffer, &start);
}

static gboolean holds(KdSource *self, GBytes *contents) {
  g_autofree char *text = kd_source_to_text(self);
  g_autoptr(GBytes) own = g_bytes_new_static(text, strlen(text));
  return g_bytes_equal(own, contents);
}

void kd_source_resolve_conflict(KdSource *self, gboolean reloads) {
  g_clear_pointer(&self->on_disk, g_bytes_unref);
  self->on_disk = g_steal_pointer(&self->conflicting);
  if (reloads && (self->restriction || !holds(self, self->on_disk))) {
    g_autofree char *text = decode(self, self->on_disk);
    self->is_reloading = TRUE;
    set_text(self, text);
    self->is_reloading = FALSE;
  }
  gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self), !reloads);
}

void kd_source_refresh(KdSource *self, GBytes *contents) {
  g_clear_pointer(&self->conflicting, g_bytes_unref);
  if (self->on_disk && g_bytes_equal(self->on_disk, contents))
    return;
  self->conflicting = g_bytes_ref(contents);
  if (!kd_source_is_modified(self) || holds(self, contents))
    kd_source_resolve_conflict(self, TRUE);
}

gboolean kd_source_has_conflict(KdSource *self) {
  return self->conflicting != NULL;
}

gboolean kd_source_is_reloading(KdSource *self) {
  return self->is_reloading;
}

static gboolean is_editable_as(KdSource *self, const char *text) {
  return !self->restriction && !is_too_large(text, strlen(text)) && g_utf8_validate(text, -1, NULL);
}

gboolean kd_source_can_become(KdSource *self, const char *text) {
  g_autoptr(GBytes) wanted = g_bytes_new_static(text, strlen(text));
  return is_editable_as(self, text) ||
         (!kd_source_is_modified(self) && kd_saved_source_gives(self->on_disk, wanted));
}

void kd_source_replace(KdSource *self, const char *text) {
  g_autoptr(GBytes) contents = g_bytes_new_static(text, strlen(text));
  if (!is_editable_as(self, text) || holds(self, contents))
    return;
  /* A run's copy of a file has lost its byte-order mark. */
  gboolean had_mark = self->has_mark;
  g_autofree char *decoded = decode(self, contents);
  self->has_mark |= had_mark;
  set_text(self, decoded);
  gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self), !holds(self, self->on_disk));
}

char *kd_source_to_text(KdSource *self) {
  g_autofree char *text = NULL;
  g_object_get(self, "text", &text, NULL);
  /* Pasted lines may bring their own CRLF. */
  g_autofree char *plain = self->has_crlf ? join_with(text, "\r\n", "\n") : NULL;
  g_autofree char *ended = self->has_crlf ? join_with(plain, "\n", "\r\n") : NULL;
  return g_strconcat(self->has_mark ? BYTE_ORDER_MARK : "", ended ? ended : text, NULL);
}

void kd_source_mark_saved(KdSource *self, const char *text) {
  g_bytes_unref(self->on_disk);
  self->on_disk = g_bytes_new(text, strlen(text));
  g_autofree char *now = kd_source_to_text(self);
  gtk_text_buffer_set_modified(GTK_TEXT_BUFFER(self), !g_str_equal(now, text));
}

KdSource *kd_source_new(const KdSourceFile *file) {
  KdSource *self = g_object_new(KD_TYPE_SOURCE, NULL);
  self->path = g_strdup(file->path);
  self->label = g_utf8_make_valid(file->label, -1);
  gtk_text_buffer_set_enable_undo(GTK_TEXT_BUFFER(self), FALSE);
  kd_source_refresh(self, file->contents);
  gtk_text_buffer_set_enable_undo(GTK_TEXT_BUFFER(self), TRUE);
  return self;
}

const char *kd_source_get_path(KdSource *self) {
  return self->path;
}

const char *kd_source_get_label(KdSource *self) {
  return self->label;
}

gboolean kd_source_is_modified(KdSource *self) {
  return gtk_text_buffer_get_modified(GTK_TEXT_BUFFER(self));
}

const char *kd_source_get_restriction(KdSource *self) {
  return self->restriction;
}

static void kd_source_finalize(GObject *object) {
  KdSource *self = KD_SOURCE(object);
  g_free(self->path);
  g_free(self->label);
  g_bytes_unref(self->on_disk);
  g_clear_pointer(&self->conflicting, g_bytes_unref);
  G_OBJECT_CLASS(kd_source_parent_class)->finalize(object);
}

static void kd_source_class_init(KdSourceClass *class) {
  G_OBJECT_CLASS(class)->finalize = kd_source_finalize;
}

static void kd_source_init(KdSource *self) {}
