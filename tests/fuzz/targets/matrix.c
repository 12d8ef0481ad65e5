/* The input is a Matrix Market file. */

#include "fuzz.h"
#include "model/matrix-market.h"

void fuzz_matrix(const char *data, gsize size) {
  GError *error = NULL;
  g_autoptr(GBytes) file = g_bytes_new_static(data, size);
  KdMatrixShape described, shape;
  gboolean is_described = check_outcome(kd_matrix_describe(file, &described, &error), &error);
  g_autoptr(GArray) entries = kd_matrix_read(file, &shape, &error);
  if (!check_outcome(entries != NULL, &error))
    return;
  /* Arrays get their sizes from the description, and their contents from the entries. */
  g_assert_true(is_described);
  g_assert_cmpuint(described.entries, ==, entries->len);
  guint64 previous = 0;
  for (guint i = 0; i < entries->len; i++) {
    const KdMatrixEntry *entry = &g_array_index(entries, KdMatrixEntry, i);
    g_assert_true(entry->row < described.rows && entry->column < described.columns);
    g_assert_cmpuint(entry->row * shape.columns + entry->column, >=, previous);
    previous = entry->row * shape.columns + entry->column;
  }
}
