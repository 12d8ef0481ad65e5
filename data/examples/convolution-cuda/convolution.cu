// Filters an image with a 7 x 7 stencil of weights. The input is larger than the output by a
// border, so no pixel is a special case. The output's sides are multiples of the tile's.
//
// block_size_x, block_size_y   threads in a block
// tile_size_x, tile_size_y     output pixels that each thread computes
// USE_SHARED                   1 to copy the block's part of the input to shared memory first
constexpr int filter_size = 7;
constexpr int border = filter_size - 1;

// All threads of a warp read the same weight at once, which is what constant memory is good at.
__constant__ float weights[filter_size * filter_size];

extern "C" __global__ void convolution(float *output, const float *__restrict__ input, int width) {
  constexpr int rows = block_size_y * tile_size_y;
  constexpr int columns = block_size_x * tile_size_x;
  const int top = blockIdx.y * rows;
  const int left = blockIdx.x * columns;
  const float *corner = input + top * (width + border) + left;

#if USE_SHARED
  constexpr int pitch = columns + border;
  __shared__ float pixels[(rows + border) * pitch];
  for (int y = threadIdx.y; y < rows + border; y += block_size_y)
    for (int x = threadIdx.x; x < pitch; x += block_size_x)
      pixels[y * pitch + x] = corner[y * (width + border) + x];
  __syncthreads();
#else
  const int pitch = width + border;
  const float *pixels = corner;
#endif

  const int row = threadIdx.y * tile_size_y;
  const int column = threadIdx.x;
  float sum[tile_size_y][tile_size_x] = {};

#pragma unroll
  for (int down = 0; down < filter_size; down++)
#pragma unroll
    for (int across = 0; across < filter_size; across++)
      for (int y = 0; y < tile_size_y; y++)
        for (int x = 0; x < tile_size_x; x++)
          sum[y][x] += weights[down * filter_size + across] *
                       pixels[(row + y + down) * pitch + column + x * block_size_x + across];

  for (int y = 0; y < tile_size_y; y++)
    for (int x = 0; x < tile_size_x; x++)
      output[(top + row + y) * width + left + column + x * block_size_x] = sum[y][x];
}
