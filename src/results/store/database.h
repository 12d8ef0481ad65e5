#pragma once

/* The store's connection to SQLite. The first failure in a transaction is kept and makes every
 * later query a no-op, so callers check once, at kd_database_end(). */

#include <glib.h>
#include <sqlite3.h>

typedef struct {
  sqlite3 *handle;
  char *name;                 /* the file, as messages show it */
  sqlite3_io_methods methods; /* of a file on a network, in place of SQLite's own */
  gint64 next_checkpoint;     /* by the monotonic clock */
  gboolean writing;
  GHashTable *statements; /* by the address of their SQL */
  guint depth;            /* of nested transactions */
  GError *error;
} KdDatabase;

/* Not yet connected. A NULL path stands for memory. */
KdDatabase *kd_database_new(const char *path, gboolean writing);
void kd_database_free(KdDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KdDatabase, kd_database_free)

/* Transactions nest, and only the outermost commits. After a failure it rolls back instead. */
void kd_database_begin_reading(KdDatabase *database);
void kd_database_begin_writing(KdDatabase *database);
gboolean kd_database_end(KdDatabase *database, GError **error);

/* Binds a statement, which the database keeps. `sql` is a literal, and `types` has a letter for
 * each argument: i gint64, u guint, d double (NAN is NULL), s string, b GBytes. Strings and bytes
 * may be NULL, and must live until the last step. */
sqlite3_stmt *kd_database_query(KdDatabase *database, const char *sql, const char *types, ...);
/* TRUE while there is a row. */
gboolean kd_database_step(KdDatabase *database, sqlite3_stmt *query);
#define kd_database_run(database, ...)                                                             \
  kd_database_step(database, kd_database_query(database, __VA_ARGS__))
/* Runs statements that take no arguments. */
void kd_database_execute(KdDatabase *database, const char *script);

/* Keeps the failure that an SQLite result code stands for, if any. TRUE while all is well. */
gboolean kd_database_check(KdDatabase *database, int code);
/* These keep a failure, unless there is an earlier one. `format` has one %s, for the file. */
void kd_database_fail(KdDatabase *database, int code, const char *format);
void kd_database_fail_as_damaged(KdDatabase *database);
void kd_database_fail_with_errno(KdDatabase *database, int code, int number);

/* NAN for NULL. */
double kd_column_get_double(sqlite3_stmt *query, int column);
/* Valid UTF-8 whatever the file holds, or NULL. Free it. */
char *kd_column_dup_text(sqlite3_stmt *query, int column);
