#include "engine/history/adopted.h"

#include <glib/gi18n.h>

#include "base/error.h"
#include "formats/import.h"

struct KdAdopted {
  gsize key_bytes;
  GHashTable *results; /* by their choices as GBytes */
};

static gboolean have_same_names(const GPtrArray *a, const GPtrArray *b) {
  for (guint i = 0; i < a->len; i++)
    if (kd_parameters_find(b, kd_parameters_get(a, i)->name) < 0)
      return FALSE;
  return a->len == b->len;
}

KdAdopted *kd_adopted_load(const char *path, const GPtrArray *parameters, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(KdRecording) recording = kd_recording_load(path, cancellable, error);
  if (!recording)
    return NULL;
  if (!have_same_names(recording->run->parameters, parameters)) {
    g_set_error(error, KD_ERROR, KD_ERROR_INPUT,
                _("%s: this recording’s parameters are not the project’s."), path);
    return NULL;
  }
  KdAdopted adopted = {parameters->len * sizeof(KdChoice),
                       g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                             (GDestroyNotify)g_bytes_unref,
                                             (GDestroyNotify)kd_result_free)};
  for (guint i = 0; i < recording->n_results; i++) {
    const KdResult *recorded = recording->results->pdata[i];
    g_autoptr(KdResult) result = kd_result_copy(recorded);
    result->id = 0;
    result->reused = TRUE;
    if (!kd_configuration_translate(recording->run->parameters, recorded->choices, parameters,
                                    result->choices))
      continue;
    GBytes *key = g_bytes_new(result->choices, adopted.key_bytes);
    g_hash_table_insert(adopted.results, key, g_steal_pointer(&result));
  }
  return g_memdup2(&adopted, sizeof adopted);
}

void kd_adopted_free(KdAdopted *adopted) {
  g_hash_table_unref(adopted->results);
  g_free(adopted);
}

KdResult *kd_adopted_find(const KdAdopted *adopted, const KdChoice *choices) {
  g_autoptr(GBytes) key = g_bytes_new_static(choices, adopted->key_bytes);
  const KdResult *result = g_hash_table_lookup(adopted->results, key);
  return result ? kd_result_copy(result) : NULL;
}

GList *kd_adopted_list(const KdAdopted *adopted) {
  return g_hash_table_get_values(adopted->results);
}

gboolean kd_adopted_drop(KdAdopted *adopted, const KdChoice *choices) {
  g_autoptr(GBytes) key = g_bytes_new(choices, adopted->key_bytes);
  return g_hash_table_remove(adopted->results, key);
}
