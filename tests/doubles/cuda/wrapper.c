#include "wrapper.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "cubin.h"

gboolean kd_twin_make(const void *image, const char *extension, GPtrArray *arguments) {
  g_autofree char *path = kd_twin_path(image, extension);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return TRUE;
  /* Another process may be making the same twin. */
  g_autofree char *draft = g_strdup_printf("%s.%d", path, getpid());
  g_autoptr(GPtrArray) argv = g_ptr_array_new();
  const char *const head[] = {"g++", "-fPIC", "-o", draft};
  for (guint i = 0; i < G_N_ELEMENTS(head); i++)
    g_ptr_array_add(argv, (gpointer)head[i]);
  g_ptr_array_extend(argv, arguments, NULL, NULL);
  g_ptr_array_add(argv, NULL);

  g_autofree char *diagnostics = NULL;
  int status;
  if (g_spawn_sync(NULL, (char **)argv->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                   &diagnostics, &status, NULL) &&
      status == 0)
    return g_rename(draft, path) == 0;
  g_autofree char *log = kd_twin_path(image, ".log");
  g_file_set_contents(log, diagnostics ? diagnostics : "g++ did not start\n", -1, NULL);
  return FALSE;
}

void kd_twin_link(const void *image, const GPtrArray *objects) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  g_ptr_array_extend(arguments, (GPtrArray *)objects, NULL, NULL);
  const char *const options[] = {"-shared", "-nostdlib", "-Wl,-Bsymbolic", "-lm", "-lc", "-lgcc"};
  for (guint i = 0; i < G_N_ELEMENTS(options); i++)
    g_ptr_array_add(arguments, (gpointer)options[i]);
  kd_twin_make(image, ".so", arguments);
}
