#include "k.h"
#ifdef __CUDACC__
template <typename T, int WIDTH> __global__
#else
kernel
#endif
void scale(global float *out, global const float *in, global const float *rest, int n,
           struct Table table, local float *tile) {
  int i = get_global_id(0) * TILE;
  for (int k = 0; k < UNROLL && i + k < n; k++)
    out[i + k] = in[i + k] * rest[0] * table.factor;
}
struct Table { const float *weights; float factor; };
