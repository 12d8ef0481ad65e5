/* The input's parts are a project and the files beside it. */

#include "fuzz.h"

static const char *const names[] = {"project.json", "kernel", "tile.h", "data.npy"};

static void check_save_loses_nothing(KdProject *project) {
  g_autoptr(GError) error = NULL;
  kd_project_save(project, &error);
  g_assert_no_error(error);
  g_autoptr(KdProject) loaded = kd_project_load(kd_project_get_path(project), &error);
  g_assert_no_error(error);
  g_autofree char *before = kd_project_to_text(project);
  g_autofree char *after = kd_project_to_text(loaded);
  g_assert_cmpstr(after, ==, before);
}

void fuzz_project(const char *data, gsize size) {
  g_autoptr(GPtrArray) parts = split_parts(data, size);
  GError *error = NULL;
  g_autofree char *path = folder_write(names[0], parts->pdata[0]);
  g_autoptr(KdProject) project = kd_project_load(path, &error);
  if (!check_outcome(project != NULL, &error))
    return;
  for (guint i = 1; i < MIN(parts->len, G_N_ELEMENTS(names)); i++)
    g_free(folder_write(names[i], parts->pdata[i]));
  check_plan(project);
  check_save_loses_nothing(project);
}
