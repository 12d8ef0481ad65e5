/* A results file does not say where its project was, since the two may be moved. Their files are
 * known by lying beside it, or by what they hold. */

#include "formats/overwrite.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "project/project.h"
#include "source/saved.h"

/* A larger file is an earlier export, which would take long to parse. */
enum { LARGEST_LIKELY_PROJECT = 16 << 20 };

typedef struct {
  const char *path;
  GStatBuf status;
  const char *results; /* the store's file, or NULL */
} Target;

static gboolean is_at(const Target *target, const char *path) {
  GStatBuf other;
  return path && g_stat(path, &other) == 0 && other.st_dev == target->status.st_dev &&
         other.st_ino == target->status.st_ino;
}

/* One that is damaged, or from a newer version, is known by its name. */
static gboolean is_results_file(const Target *target) {
  g_autoptr(KdStore) store = kd_store_open(target->path, KD_STORE_READ, NULL);
  return target->status.st_size > 0 && (store || g_str_has_suffix(target->path, ".kdyno"));
}

static gboolean is_project(const Target *target) {
  g_autoptr(KdProject) project =
      target->status.st_size <= LARGEST_LIKELY_PROJECT ? kd_project_load(target->path, NULL) : NULL;
  if (project)
    return kd_project_get(project, "ConfigurationSpace") != NULL;
  /* One that is being edited may not parse. */
  if (!target->results || !g_str_has_suffix(target->results, ".kdyno") || !target->status.st_size)
    return FALSE;
  g_autofree char *stem = g_strndup(target->results, strlen(target->results) - strlen(".kdyno"));
  g_autofree char *beside = g_strconcat(stem, ".json", NULL);
  return is_at(target, beside);
}

static gboolean is_source(const Target *target, const KdStoredSource *source) {
  g_autofree char *folder = target->results ? g_path_get_dirname(target->results) : NULL;
  g_autofree char *beside = folder ? g_build_filename(folder, source->name, NULL) : NULL;
  if (is_at(target, g_path_is_absolute(source->name) ? source->name : beside))
    return TRUE;
  g_autofree char *name = g_path_get_basename(target->path);
  g_autofree char *source_name = g_path_get_basename(source->name);
  g_autoptr(GBytes) contents =
      g_str_equal(name, source_name) ? kd_project_read_saved_file(target->path, NULL) : NULL;
  return contents && kd_saved_source_gives(contents, source->contents);
}

gboolean kd_overwrite_check(KdStore *store, const KdRun *run, const char *path, GError **error) {
  Target target = {.path = path, .results = kd_store_get_path(store)};
  if (g_stat(path, &target.status) != 0 || !S_ISREG(target.status.st_mode))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  if (is_at(&target, target.results))
    return kd_fail(error, KD_ERROR_INPUT,
                   _("%s: this is the results file itself. Export to another file."), name);
  if (is_results_file(&target))
    return kd_fail(error, KD_ERROR_INPUT, _("%s: this is a results file. Export to another file."),
                   name);
  if (is_project(&target))
    return kd_fail(error, KD_ERROR_INPUT, _("%s: this is a project. Export to another file."),
                   name);
  g_autoptr(GPtrArray) sources = kd_store_load_sources(store, run, error);
  for (guint i = 0; sources && i < sources->len; i++)
    if (is_source(&target, sources->pdata[i]))
      return kd_fail(error, KD_ERROR_INPUT,
                     _("%s: this is a source of the run. Export to another file."), name);
  return sources != NULL;
}
