/* C = A B for row-major n x n matrices, where n is a multiple of the tile's sides.
 *
 * block_size_x, block_size_y   work-items in a work-group
 * tile_size_x, tile_size_y     elements of C that each work-item computes
 */
#include "tile.h"

__kernel void matmul(__global float *c, __global const float *a, __global const float *b, int n) {
  __local float a_tile[TILE_HEIGHT * TILE_DEPTH];
  __local float b_tile[TILE_DEPTH * TILE_WIDTH];

  const int top = get_group_id(1) * TILE_HEIGHT;
  const int left = get_group_id(0) * TILE_WIDTH;
  const int row = get_local_id(1) * tile_size_y;
  const int column = get_local_id(0) * tile_size_x;
  float sum[tile_size_y][tile_size_x] = {{0}};

  for (int start = 0; start < n; start += TILE_DEPTH) {
    load_tile(a_tile, a + top * n + start, TILE_HEIGHT, TILE_DEPTH, n);
    load_tile(b_tile, b + start * n + left, TILE_DEPTH, TILE_WIDTH, n);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < TILE_DEPTH; k++) {
#pragma unroll
      for (int y = 0; y < tile_size_y; y++) {
#pragma unroll
        for (int x = 0; x < tile_size_x; x++)
          sum[y][x] += a_tile[(row + y) * TILE_DEPTH + k] * b_tile[k * TILE_WIDTH + column + x];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int y = 0; y < tile_size_y; y++)
    for (int x = 0; x < tile_size_x; x++)
      c[(top + row + y) * n + left + column + x] = sum[y][x];
}
