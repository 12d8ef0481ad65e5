/* A FILTER x FILTER convolution of an n x n image, whose input has a border.
 * Each work-item computes tile_size_x by tile_size_y pixels. */
#define FILTER 9

__kernel void convolution(__global float *out, __global const float *in,
                          __constant float *filter, int n) {
  const int left = get_global_id(0) * tile_size_x;
  const int top = get_global_id(1) * tile_size_y;
  const int pitch = n + FILTER - 1;
  float sum[tile_size_y][tile_size_x] = {{0}};

  for (int i = 0; i < FILTER; i++)
    for (int j = 0; j < FILTER; j++)
      for (int y = 0; y < tile_size_y; y++)
        for (int x = 0; x < tile_size_x; x++)
          sum[y][x] += in[(top + y + i) * pitch + left + x + j] * filter[i * FILTER + j];

  for (int y = 0; y < tile_size_y; y++)
    for (int x = 0; x < tile_size_x; x++)
      out[(top + y) * n + left + x] = sum[y][x];
}
