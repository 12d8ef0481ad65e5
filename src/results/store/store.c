#include "base/error.h"
#include "results/store/private.h"

KdStore *kd_store_open_with_journal(const char *path, KdStoreMode mode, KdJournal journal,
                                    GError **error) {
  KdDatabase *database = kd_store_file_open(path, mode == KD_STORE_WRITE, journal, error);
  if (!database)
    return NULL;
  KdStore *store = g_new0(KdStore, 1);
  store->database = database;
  store->path = g_strdup(path);
  store->figure_names = g_ptr_array_new_with_free_func(g_free);
  store->figure_ids = g_hash_table_new(g_str_hash, g_str_equal);
  return store;
}

KdStore *kd_store_open(const char *path, KdStoreMode mode, GError **error) {
  KdJournal journal = path ? kd_journal_choose(path) : KD_JOURNAL_ROLLBACK;
  return kd_store_open_with_journal(path, mode, journal, error);
}

void kd_store_free(KdStore *store) {
  if (!store)
    return;
  kd_store_file_close(store->database);
  kd_scorer_free(store->scorer);
  g_free(store->path);
  g_hash_table_unref(store->figure_ids);
  g_ptr_array_unref(store->figure_names);
  g_free(store);
}

const char *kd_store_get_path(const KdStore *store) {
  return store->path;
}

gboolean kd_store_copy_to(KdStore *store, const char *path, GError **error) {
  g_autoptr(KdStore) copy = kd_store_open(path, KD_STORE_WRITE, error);
  if (!copy)
    return FALSE;
  KdDatabase *to = copy->database;
  sqlite3_backup *backup = sqlite3_backup_init(to->handle, "main", store->database->handle, "main");
  kd_database_check(to, backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM);
  sqlite3_backup_finish(backup);
  if (!to->error)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&to->error));
  return FALSE;
}

gboolean kd_store_end(KdStore *store, GError **error) {
  if (kd_database_end(store->database, error))
    return TRUE;
  /* The rollback may have taken names and runs with it. */
  g_clear_pointer(&store->scorer, kd_scorer_free);
  g_hash_table_remove_all(store->figure_ids);
  g_ptr_array_set_size(store->figure_names, 0);
  return FALSE;
}

gpointer kd_store_end_with(KdStore *store, gpointer found, GDestroyNotify free_found,
                           GError **error) {
  if (!kd_store_end(store, error))
    g_clear_pointer(&found, free_found);
  return found;
}

const KdScorer *kd_store_get_scorer(KdStore *store, const KdRun *run) {
  if (!store->scorer || store->scorer_run != run->id) {
    kd_scorer_free(store->scorer);
    store->scorer = kd_scorer_new(run->goal, run->parameters, NULL);
    store->scorer_run = run->id;
  }
  if (!store->scorer)
    kd_database_fail_as_damaged(store->database);
  return store->database->error ? NULL : store->scorer;
}

void kd_store_begin_batch(KdStore *store) {
  kd_database_begin_writing(store->database);
}

gboolean kd_store_end_batch(KdStore *store, GError **error) {
  return kd_store_end(store, error);
}

void kd_store_discard_batch(KdStore *store) {
  kd_database_fail(store->database, KD_ERROR_OUTPUT, "%s");
  kd_store_end(store, NULL);
}

char *kd_store_remember(KdStore *store, const char *key, const char *value, GError **error) {
  KdDatabase *database = store->database;
  kd_database_begin_writing(database);
  kd_database_run(database, "INSERT OR IGNORE INTO remembered VALUES(?, ?)", "ss", key, value);
  sqlite3_stmt *query =
      kd_database_query(database, "SELECT value FROM remembered WHERE key = ?", "s", key);
  char *first = kd_database_step(database, query) ? kd_column_dup_text(query, 0) : NULL;
  if (!first)
    kd_database_fail_as_damaged(database);
  return kd_store_end_with(store, first, g_free, error);
}

gboolean kd_store_put_note(KdStore *store, const char *key, const char *value, GError **error) {
  kd_database_begin_writing(store->database);
  kd_database_run(store->database, "INSERT OR REPLACE INTO remembered VALUES(?, ?)", "ss", key,
                  value);
  return kd_store_end(store, error);
}

gboolean kd_store_load_note(KdStore *store, const char *key, char **value, GError **error) {
  KdDatabase *database = store->database;
  kd_database_begin_reading(database);
  sqlite3_stmt *query =
      kd_database_query(database, "SELECT value FROM remembered WHERE key = ?", "s", key);
  *value = kd_database_step(database, query) ? kd_column_dup_text(query, 0) : NULL;
  if (kd_store_end(store, error))
    return TRUE;
  g_clear_pointer(value, g_free);
  return FALSE;
}
