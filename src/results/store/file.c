#include "results/store/file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "results/store/schema.h"

enum {
  /* Long enough to sit out the import of a million results. */
  LOCK_WAIT_MS = 60000,
  RETRY_PAUSE_MS = 2,
  CLOSING_WAIT_MS = 500,
  /* A checkpoint waits for the disk, so the next comes only after this many times its length. */
  CHECKPOINT_SPACING = 50,
  MOST_LOGGED_PAGES = 1000, /* as in SQLite's own hook */
  /* linux/magic.h lacks it. */
  ZFS_MAGIC = 0x2fc12fc1,
};

/* Places in the header of an SQLite file: sqlite.org/fileformat.html. */
enum { HEADER_BYTES = 100, AT_JOURNAL = 18, AT_VERSION = 60, AT_APPLICATION = 68, IS_AHEAD = 2 };

KdJournal kd_journal_choose(const char *path) {
  /* Clusters have too many kinds of network file system to list those instead. */
  static const guint32 local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                  F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                  ZFS_MAGIC};
  g_autofree char *folder = g_path_get_dirname(path);
  struct statfs system;
  if (statfs(path, &system) == 0 || statfs(folder, &system) == 0)
    for (guint i = 0; i < G_N_ELEMENTS(local); i++)
      if ((guint32)system.f_type == local[i])
        return KD_JOURNAL_AHEAD;
  return KD_JOURNAL_ROLLBACK;
}

/* Zero, or the errno of why the file and its journal cannot be written. */
static int check_writable(const char *path) {
  g_autofree char *resolved = realpath(path, NULL);
  g_autofree char *folder = g_path_get_dirname(resolved ? resolved : path);
  if (access(folder, W_OK) != 0 || (resolved && access(resolved, W_OK) != 0))
    return errno;
  return 0;
}

static gboolean check_path(KdDatabase *database, const char *path) {
  struct stat file;
  if (stat(path, &file) != 0) {
    if (errno != ENOENT || !database->writing)
      kd_database_fail_with_errno(database, KD_ERROR_INPUT, errno);
  } else if (!S_ISREG(file.st_mode)) {
    kd_database_fail(database, KD_ERROR_INPUT,
                     _("%s: this is a folder or a device, not a results file."));
  } else if (file.st_size > 0 && file.st_size < HEADER_BYTES) {
    kd_schema_accept(database, 0, 0);
  }
  int obstacle = database->writing ? check_writable(path) : 0;
  if (obstacle == ENOENT)
    kd_database_fail(database, KD_ERROR_INPUT, _("%s: the folder for this file does not exist."));
  else if (obstacle)
    kd_database_check(database, SQLITE_READONLY);
  return !database->error;
}

/* A reader asks for writing too, where it may: only then can it clear up after a killed tuner. */
static gboolean connect_to(KdDatabase *database, const char *name) {
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
              (database->writing ? SQLITE_OPEN_CREATE : 0);
  g_hash_table_remove_all(database->statements);
  if (!kd_database_check(database, sqlite3_open_v2(name, &database->handle, flags, NULL)))
    return FALSE;
  sqlite3_busy_timeout(database->handle, LOCK_WAIT_MS);
  /* A results file has neither, and opening someone's file must run nothing. */
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  return TRUE;
}

static gint32 read_big_endian(const guint8 *bytes) {
  gint32 number;
  memcpy(&number, bytes, sizeof number);
  return GINT32_FROM_BE(number);
}

/* Judges the file before any query, since SQLite would replay another program's journal into it.
 * The read goes through SQLite: closing a descriptor of our own would drop this process's locks. */
static gboolean check_header(KdDatabase *database, guint8 *header) {
  sqlite3_file *file = NULL;
  sqlite3_int64 size = 0;
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (!kd_database_check(database, file->pMethods->xFileSize(file, &size)) || size == 0)
    return !database->error;
  if (file->pMethods->xRead(file, header, HEADER_BYTES, 0) != SQLITE_OK)
    return kd_database_check(database, SQLITE_IOERR);
  return kd_schema_accept(database, read_big_endian(header + AT_APPLICATION),
                          read_big_endian(header + AT_VERSION));
}

/* A copy made while the file was open asks for a log and its index, which it may lack and cannot
 * create. Without them nobody is writing, so no locks are needed: sqlite.org/wal.html, 5 and 8. */
static gboolean connect_to_frozen_copy(KdDatabase *database, const char *uri) {
  const char *name = sqlite3_db_filename(database->handle, "main");
  g_autofree char *index = g_strconcat(name, "-shm", NULL);
  gboolean has_log = access(sqlite3_filename_wal(name), F_OK) == 0;
  if (has_log && access(index, F_OK) == 0)
    return TRUE;
  g_autofree char *frozen =
      g_strconcat(uri, "?mode=ro&", has_log ? "vfs=unix-none" : "immutable=1", NULL);
  sqlite3_close(database->handle);
  if (connect_to(database, frozen))
    kd_database_execute(database, "PRAGMA locking_mode = EXCLUSIVE");
  return !database->error;
}

/* A log's index is shared memory, which does not reach across a network. SQLite needs none while it
 * has the file to itself, so a log that nobody is using can be ended: sqlite.org/wal.html, 8. */
static void end_log_from_afar(KdDatabase *database) {
  sqlite3_busy_timeout(database->handle, CLOSING_WAIT_MS);
  int code = sqlite3_exec(database->handle,
                          "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;"
                          "PRAGMA locking_mode = NORMAL; PRAGMA user_version",
                          NULL, NULL, NULL);
  sqlite3_busy_timeout(database->handle, LOCK_WAIT_MS);
  if (code == SQLITE_BUSY)
    kd_database_fail(database, KD_ERROR_INPUT,
                     _("%s: the file is in use on the machine whose disk holds it. Open it there, "
                       "or once that run has ended."));
  kd_database_check(database, code);
}

/* With the first version of its methods, a file has no shared memory. So if a log is begun later,
 * reading fails and does not give a mixture of old and new. */
static void refuse_logs(KdDatabase *database) {
  sqlite3_file *file = NULL;
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  database->methods = *file->pMethods;
  database->methods.iVersion = 1;
  file->pMethods = &database->methods;
}

static gboolean connect_to_file(KdDatabase *database, const char *path, KdJournal journal) {
  /* As a URI, no name such as ":memory:" or "file:a" is special to SQLite. */
  g_autofree char *escaped = g_uri_escape_string(path, NULL, FALSE);
  g_autofree char *uri = g_strconcat(g_path_is_absolute(path) ? "file:" : "file:./", escaped, NULL);
  guint8 header[HEADER_BYTES] = {0};
  if (!check_path(database, path) || !connect_to(database, uri) || !check_header(database, header))
    return FALSE;
  gboolean has_log = header[AT_JOURNAL] == IS_AHEAD;
  if (has_log && check_writable(path))
    return connect_to_frozen_copy(database, uri);
  if (journal == KD_JOURNAL_ROLLBACK)
    refuse_logs(database);
  if (journal == KD_JOURNAL_ROLLBACK && has_log)
    end_log_from_afar(database);
  return !database->error;
}

/* Reading leaves an old file as it is, and migrates a copy. */
static void move_into_memory(KdDatabase *database) {
  sqlite3 *file = database->handle;
  if (connect_to(database, ":memory:")) {
    sqlite3_backup *backup = sqlite3_backup_init(database->handle, "main", file, "main");
    kd_database_check(database, backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM);
    sqlite3_backup_finish(backup);
  }
  sqlite3_close(file);
}

static gboolean update_schema(KdDatabase *database) {
  kd_database_begin_reading(database);
  gboolean is_current = kd_schema_is_current(database);
  GError *error = NULL;
  if (kd_database_end(database, &error) && !is_current) {
    if (database->writing) {
      kd_database_begin_writing(database);
    } else {
      move_into_memory(database);
      kd_database_begin_reading(database);
    }
    kd_schema_migrate(database);
    kd_database_end(database, &error);
  }
  database->error = error;
  return !error;
}

/* Keeps the file itself nearly up to date, for one who copies it without its log. */
static int fold_log_in(void *data, sqlite3 *handle, const char *name, int n_pages) {
  KdDatabase *database = data;
  gint64 start = g_get_monotonic_time();
  if (start < database->next_checkpoint && n_pages < MOST_LOGGED_PAGES)
    return SQLITE_OK;
  sqlite3_wal_checkpoint(handle, name);
  database->next_checkpoint = start + CHECKPOINT_SPACING * (g_get_monotonic_time() - start);
  return SQLITE_OK;
}

/* A tuner on another machine holds no lock between its results, so it leaves this mark instead. */
#define NETWORK_MARK "'written over a network'"

static gboolean has_network_mark(KdDatabase *database) {
  sqlite3_stmt *query =
      kd_database_query(database, "SELECT 1 FROM remembered WHERE key = " NETWORK_MARK, "");
  gboolean is_found = kd_database_step(database, query);
  sqlite3_reset(query);
  return is_found;
}

/* A rollback journal must wait for the disk, or a machine's crash could damage the whole file. A
 * log need not: that loses only its last commits, and a killed process loses none. */
static void start_journal(KdDatabase *database, KdJournal journal) {
  if (journal == KD_JOURNAL_ROLLBACK || has_network_mark(database)) {
    kd_database_execute(database, "PRAGMA synchronous = FULL;"
                                  "INSERT OR IGNORE INTO remembered VALUES(" NETWORK_MARK ", '')");
    return;
  }
  /* SQLite does not wait for another writer here, as it does elsewhere. */
  gint64 deadline = g_get_monotonic_time() + LOCK_WAIT_MS * G_TIME_SPAN_MILLISECOND;
  int code;
  while ((code = sqlite3_exec(database->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
             SQLITE_BUSY &&
         g_get_monotonic_time() < deadline)
    g_usleep(RETRY_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
  kd_database_check(database, code);
  /* Reading takes the lock that keeps others from ending the log when they close. */
  kd_database_execute(database, "PRAGMA synchronous = NORMAL; PRAGMA user_version");
  sqlite3_wal_hook(database->handle, fold_log_in, database);
}

KdDatabase *kd_store_file_open(const char *path, gboolean writing, KdJournal journal,
                               GError **error) {
  g_autoptr(KdDatabase) database = kd_database_new(path, writing);
  gboolean connected =
      path ? connect_to_file(database, path, journal) : connect_to(database, ":memory:");
  if (connected && update_schema(database) && path && writing) {
    /* In KiB. A writer mostly appends, so a larger cache would fill with pages it is done with. */
    kd_database_execute(database, "PRAGMA cache_size = -256");
    start_journal(database, journal);
  }
  if (!database->error)
    return g_steal_pointer(&database);
  g_propagate_error(error, g_steal_pointer(&database->error));
  return NULL;
}

void kd_store_file_close(KdDatabase *database) {
  g_hash_table_remove_all(database->statements);
  sqlite3_busy_timeout(database->handle, 0);
  if (database->depth > 0)
    sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
  /* The checkpoint makes the file whole even while others have it open. Ending the log then fails,
   * harmlessly, and is left to the last of them. */
  sqlite3_wal_checkpoint(database->handle, NULL);
  sqlite3_exec(database->handle, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
  kd_database_free(database);
}
