/* C = A B for n x n matrices, through tiles in local memory.
 * Each work-item computes tile_size_x by tile_size_y elements. */
#define WIDTH (block_size_x * tile_size_x)
#define HEIGHT (block_size_y * tile_size_y)
#define DEPTH 16

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n) {
  __local float a_tile[HEIGHT][DEPTH];
  __local float b_tile[DEPTH][WIDTH];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
  float sum[tile_size_y][tile_size_x] = {{0}};

  for (int start = 0; start < n; start += DEPTH) {
    for (int y = ty; y < HEIGHT; y += block_size_y)
      for (int k = tx; k < DEPTH; k += block_size_x)
        a_tile[y][k] = a[(top + y) * n + start + k];
    for (int k = ty; k < DEPTH; k += block_size_y)
      for (int x = tx; x < WIDTH; x += block_size_x)
        b_tile[k][x] = b[(start + k) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < DEPTH; k++)
      for (int y = 0; y < tile_size_y; y++)
        for (int x = 0; x < tile_size_x; x++)
          sum[y][x] += a_tile[ty * tile_size_y + y][k] * b_tile[k][tx * tile_size_x + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int y = 0; y < tile_size_y; y++)
    for (int x = 0; x < tile_size_x; x++)
      c[(top + ty * tile_size_y + y) * n + left + tx * tile_size_x + x] = sum[y][x];
}
