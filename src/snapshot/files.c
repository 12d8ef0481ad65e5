#include "snapshot/files.h"

#include <glib/gi18n.h>

#include "snapshot/sent-file.h"
#include "source/overrides.h"
#include "source/saved.h"

/* Several times what the largest header-only libraries bring in. */
enum { MOST_FILES = 10000 };

static void file_free(gpointer data) {
  KdFile *file = data;
  g_free(file->path);
  g_free(file->label);
  g_bytes_unref(file->contents);
  g_bytes_unref(file->adapted);
  g_free(file);
}

KdFiles kd_files_new(const KdProject *project) {
  return (KdFiles){project, kd_project_resolve(project, "."), kd_project_resolve(project, "."),
                   g_ptr_array_new_with_free_func(file_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void kd_files_clear(KdFiles *files) {
  g_free(files->folder);
  g_free(files->root);
  g_free(files->size_name);
  g_ptr_array_unref(files->found);
  g_hash_table_unref(files->known);
}

/* The part of `path` below `folder`, or NULL if it lies elsewhere. */
static const char *path_below(const char *folder, const char *path) {
  gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
  if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
    return NULL;
  return path + length + (path[length] == '/');
}

/* Moves `folder` up until it holds `path`, and counts the steps. */
static guint climb(char **folder, const char *path) {
  guint steps = 0;
  for (; !path_below(*folder, path); steps++) {
    g_autofree char *child = *folder;
    *folder = g_path_get_dirname(child);
  }
  return steps;
}

char *kd_path_get_relative(const char *from, const char *path) {
  g_autofree char *common = g_strdup(from);
  GString *relative = g_string_new(NULL);
  for (guint steps = climb(&common, path); steps > 0; steps--)
    g_string_append(relative, "../");
  g_string_append(relative, path_below(common, path));
  if (relative->len == 0)
    g_string_append_c(relative, '.');
  return g_string_free(relative, FALSE);
}

void kd_files_cover(KdFiles *files, const char *folder, const char *name) {
  for (const char *up = strstr(name, ".."); up; up = strstr(up + 2, "..")) {
    g_autofree char *part = g_strndup(name, up + 2 - name);
    g_autofree char *passed = g_canonicalize_filename(part, folder);
    climb(&files->root, passed);
  }
}

static GBytes *read_contents(const KdFiles *files, const char *path, KdReach reach,
                             gboolean is_source, GError **error) {
  g_autoptr(GBytes) bytes = reach.is_sent ? kd_project_read_file(files->project, path, error)
                                          : kd_project_read_saved_file(path, error);
  return bytes && is_source ? kd_saved_source_tidy(bytes) : g_steal_pointer(&bytes);
}

/* The original and the copy of one file differ while it has unsaved text. */
static char *make_key(const char *path, KdReach reach) {
  return g_strdup_printf("%d%s", reach.is_sent, path);
}

/* Takes `contents`. */
static KdFile *add(KdFiles *files, const char *path, KdReach reach, GBytes *contents,
                   gboolean is_source) {
  KdFile *file = g_new(KdFile, 1);
  *file = (KdFile){g_strdup(path),
                   reach.is_absolute ? g_strdup(path) : kd_path_get_relative(files->folder, path),
                   reach, contents, is_source};
  g_ptr_array_add(files->found, file);
  g_hash_table_insert(files->known, make_key(path, reach), file);
  if (reach.is_sent)
    climb(&files->root, path);
  return file;
}

KdFile *kd_files_add(KdFiles *files, const char *path, KdReach reach, gboolean is_source,
                     KdNode node) {
  g_autofree char *key = make_key(path, reach);
  gpointer known = NULL;
  if (g_hash_table_lookup_extended(files->known, key, NULL, &known))
    return known;
  if (files->found->len >= MOST_FILES) {
    if (!node.reader->first_error)
      kd_node_fail(node, _("the kernel is over the limit of %d files"), MOST_FILES);
    return NULL;
  }
  g_autoptr(GError) error = NULL;
  GBytes *contents = read_contents(files, path, reach, is_source, &error);
  if (!contents) {
    kd_node_fail(node, "%s", error->message);
    return NULL;
  }
  return add(files, path, reach, contents, is_source);
}

const KdFile *kd_files_add_made(KdFiles *files, const KdFile *beside, const char *prefix,
                                const char *text) {
  const char *name = strrchr(beside->path, '/') + 1;
  g_autofree char *path =
      g_strdup_printf("%.*s%s%s", (int)(name - beside->path), beside->path, prefix, name);
  return add(files, path, beside->reach, g_bytes_new_take(g_strdup(text), strlen(text)), FALSE);
}

KdFile *kd_files_find(const KdFiles *files, const char *path, KdReach reach) {
  g_autofree char *key = make_key(path, reach);
  return g_hash_table_lookup(files->known, key);
}

char *kd_files_locate_copy(const KdFiles *files, const char *path, KdReach reach) {
  return reach.is_sent ? g_strdup(path)
                       : g_build_filename(files->folder, KD_MIRROR_FOLDER, path, NULL);
}

char *kd_file_get_text(const KdFile *file) {
  return kd_saved_source_to_string(file->contents);
}

KdFile *kd_files_add_named(KdFiles *files, KdNode node, gboolean is_source) {
  const char *name = kd_node_require(node) ? kd_node_text(node) : NULL;
  if (!name)
    return NULL;
  g_autoptr(GString) sized = g_string_new(name);
  if (files->size_name && !is_source)
    g_string_replace(sized, "{ProblemSize}", files->size_name, 0);
  g_autofree char *path = kd_project_resolve(files->project, sized->str);
  /* To JSON, "src\test.c" holds a tab. */
  if (strpbrk(name, "\\\b\f\n\r\t") && !kd_project_has_file(files->project, path)) {
    kd_node_fail(node, _("there is no such file; separate folders with /, not with a backslash"));
    return NULL;
  }
  return kd_files_add(files, path, (KdReach){g_path_is_absolute(name), TRUE}, is_source, node);
}

gboolean kd_file_check_encoding(const KdFile *file, KdNode node, gboolean is_compiled) {
  g_autoptr(GError) advice = NULL;
  if (!file->is_source || kd_saved_source_check_encoding(file->contents, file->label, &advice))
    return TRUE;
  if (is_compiled)
    return kd_node_fail(node, "%s", advice->message);
  kd_node_warn(node, "%s", advice->message);
  return FALSE;
}

char *kd_files_get_name(const KdFiles *files, const char *label) {
  g_autofree char *path = kd_project_resolve(files->project, label);
  return kd_path_get_relative(files->root, path);
}

static void plan_file_free(gpointer data) {
  KdSentFile *file = data;
  g_free(file->name);
  g_free(file->label);
  g_bytes_unref(file->contents);
  g_free(file);
}

static void add_copy(GPtrArray *sent, const KdFile *file, const char *name, GBytes *contents,
                     gboolean is_source) {
  KdSentFile copy = {g_strdup(name), g_strdup(file->label), g_bytes_ref(contents), is_source};
  g_ptr_array_add(sent, g_memdup2(&copy, sizeof copy));
}

GPtrArray *kd_files_list_sent(const KdFiles *files) {
  GPtrArray *sent = g_ptr_array_new_with_free_func(plan_file_free);
  for (guint i = 0; i < files->found->len; i++) {
    const KdFile *file = files->found->pdata[i];
    if (!file->reach.is_sent && !(files->is_mirrored && file->is_source))
      continue;
    /* The editor and the results file get a source as it was written, and compilers its adapted
     * form. */
    g_autofree char *copy = kd_files_locate_copy(files, file->path, file->reach);
    g_autofree char *name = kd_path_get_relative(files->root, copy);
    g_autofree char *aside = g_strconcat(name, ".as-written", NULL);
    gboolean is_own =
        file->reach.is_sent ||
        (file->adapted && !kd_files_find(files, file->path, (KdReach){.is_sent = TRUE}));
    add_copy(sent, file, file->adapted ? aside : name, file->contents, file->is_source && is_own);
    if (file->adapted)
      add_copy(sent, file, name, file->adapted, FALSE);
  }
  return sent;
}
