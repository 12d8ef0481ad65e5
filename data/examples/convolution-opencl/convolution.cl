/* Filters an image with a 7 x 7 stencil of weights. The input is larger than the output by a
 * border, so no pixel is a special case. The output's sides are multiples of the tile's.
 *
 * GROUP_X, GROUP_Y     work-items in a work-group
 * PIXELS_X, PIXELS_Y   output pixels that each work-item computes
 * USE_LOCAL            1 to copy the work-group's part of the input to local memory first
 */
#define FILTER_SIZE 7
#define BORDER (FILTER_SIZE - 1)
#define TILE_WIDTH (GROUP_X * PIXELS_X)
#define TILE_HEIGHT (GROUP_Y * PIXELS_Y)

__kernel void convolution(__global float *output, __global const float *input,
                          __constant float *filter, int width) {
  const int top = get_group_id(1) * TILE_HEIGHT;
  const int left = get_group_id(0) * TILE_WIDTH;
  __global const float *corner = input + top * (width + BORDER) + left;

#if USE_LOCAL
  __local float pixels[(TILE_HEIGHT + BORDER) * (TILE_WIDTH + BORDER)];
  const int pitch = TILE_WIDTH + BORDER;
  for (int y = get_local_id(1); y < TILE_HEIGHT + BORDER; y += GROUP_Y)
    for (int x = get_local_id(0); x < TILE_WIDTH + BORDER; x += GROUP_X)
      pixels[y * pitch + x] = corner[y * (width + BORDER) + x];
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  __global const float *pixels = corner;
  const int pitch = width + BORDER;
#endif

  const int row = get_local_id(1) * PIXELS_Y;
  const int column = get_local_id(0) * PIXELS_X;
  float sum[PIXELS_Y][PIXELS_X] = {{0}};

  for (int down = 0; down < FILTER_SIZE; down++) {
    for (int across = 0; across < FILTER_SIZE; across++) {
      const float weight = filter[down * FILTER_SIZE + across];
#pragma unroll
      for (int y = 0; y < PIXELS_Y; y++) {
#pragma unroll
        for (int x = 0; x < PIXELS_X; x++)
          sum[y][x] += weight * pixels[(row + y + down) * pitch + column + x + across];
      }
    }
  }

  for (int y = 0; y < PIXELS_Y; y++)
    for (int x = 0; x < PIXELS_X; x++)
      output[(top + row + y) * width + left + column + x] = sum[y][x];
}
