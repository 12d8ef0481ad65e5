/* C = A B for n x n matrices, in cache blocks. Returns its time, as Kernel Tuner requires. */
#include <string.h>
#include <time.h>

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

#ifdef __cplusplus
extern "C"
#endif
float matmul(float *__restrict c, const float *a, const float *b, int n) {
  double start = now_ms();
  memset(c, 0, sizeof(float) * n * n);
  for (int i0 = 0; i0 < n; i0 += BLOCK_I)
    for (int k0 = 0; k0 < n; k0 += BLOCK_K)
      for (int j0 = 0; j0 < n; j0 += BLOCK_J)
        for (int i = i0; i < i0 + BLOCK_I; i++)
          for (int k = k0; k < k0 + BLOCK_K; k++)
            for (int j = j0; j < j0 + BLOCK_J; j++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
  return now_ms() - start;
}
