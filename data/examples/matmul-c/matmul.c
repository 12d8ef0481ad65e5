/* C = A B for row-major n x n matrices, a block at a time so that the block stays in the cache.
 *
 * BLOCK_ROWS, BLOCK_COLUMNS   the sides of a block of C
 * BLOCK_DEPTH                 how far along k one pass over the block goes
 * ALONG_ROWS                  1 to walk along rows of B in the inner loop, 0 to walk down columns
 * USE_OPENMP                  1 to share the blocks of C among threads
 */

static int smaller(int a, int b) {
  return a < b ? a : b;
}

/* Adds the product of a rows x depth block of A and a depth x columns block of B to C. */
static void multiply_block(float *restrict c, const float *restrict a, const float *restrict b,
                           int rows, int columns, int depth, int n) {
  for (int i = 0; i < rows; i++) {
#if ALONG_ROWS
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < columns; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
#else
    for (int j = 0; j < columns; j++)
      for (int k = 0; k < depth; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
#endif
  }
}

void matmul(float *c, const float *a, const float *b, int n) {
  for (int i = 0; i < n * n; i++)
    c[i] = 0;

#if USE_OPENMP
#pragma omp parallel for collapse(2)
#endif
  for (int i = 0; i < n; i += BLOCK_ROWS)
    for (int j = 0; j < n; j += BLOCK_COLUMNS)
      for (int k = 0; k < n; k += BLOCK_DEPTH)
        multiply_block(c + i * n + j, a + i * n + k, b + k * n + j, smaller(BLOCK_ROWS, n - i),
                       smaller(BLOCK_COLUMNS, n - j), smaller(BLOCK_DEPTH, n - k), n);
}
