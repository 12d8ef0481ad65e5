/* C = A B for n x n matrices, with ROWS by VECTORS sums in AVX2 registers and k in blocks.
 * Returns its time, as Kernel Tuner requires. */
#include <immintrin.h>
#include <string.h>
#include <time.h>

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void add_tile(float *c, const float *a, const float *b, int n) {
  __m256 sum[ROWS][VECTORS];
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < VECTORS; j++)
      sum[i][j] = _mm256_loadu_ps(c + i * n + 8 * j);
  for (int k = 0; k < BLOCK_K; k++)
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < VECTORS; j++)
        sum[i][j] = _mm256_fmadd_ps(_mm256_set1_ps(a[i * n + k]),
                                    _mm256_loadu_ps(b + k * n + 8 * j), sum[i][j]);
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < VECTORS; j++)
      _mm256_storeu_ps(c + i * n + 8 * j, sum[i][j]);
}

#ifdef __cplusplus
extern "C"
#endif
float matmul(float *c, const float *a, const float *b, int n) {
  double start = now_ms();
  memset(c, 0, sizeof(float) * n * n);
  for (int k = 0; k < n; k += BLOCK_K)
    for (int i = 0; i < n; i += ROWS)
      for (int j = 0; j < n; j += 8 * VECTORS)
        add_tile(c + i * n + j, a + i * n + k, b + k * n + j, n);
  return now_ms() - start;
}
