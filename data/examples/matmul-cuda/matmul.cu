// c = a * b for square matrices, whose side n is a multiple of every tile's.
//
// block_size_x, block_size_y   threads in a block
// tile_size_x, tile_size_y     elements of c that each thread computes
// DEPTH                        columns of a, and rows of b, held in shared memory at a time
__global__ void matmul(float *c, const float *__restrict__ a, const float *__restrict__ b, int n) {
  constexpr int rows = block_size_y * tile_size_y;
  constexpr int columns = block_size_x * tile_size_x;
  constexpr int threads = block_size_x * block_size_y;
  __shared__ float a_part[rows][DEPTH];
  __shared__ float b_part[DEPTH][columns];

  const int top = blockIdx.y * rows;
  const int left = blockIdx.x * columns;
  const int thread = threadIdx.y * block_size_x + threadIdx.x;
  float sum[tile_size_y][tile_size_x] = {};

  for (int start = 0; start < n; start += DEPTH) {
    for (int i = thread; i < rows * DEPTH; i += threads)
      a_part[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
    for (int i = thread; i < DEPTH * columns; i += threads)
      b_part[i / columns][i % columns] = b[(start + i / columns) * n + left + i % columns];
    __syncthreads();

    // A thread's elements lie a block apart, so that neighbouring threads read neighbouring banks.
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
      for (int y = 0; y < tile_size_y; y++)
        for (int x = 0; x < tile_size_x; x++)
          sum[y][x] += a_part[threadIdx.y + y * block_size_y][k] *
                       b_part[k][threadIdx.x + x * block_size_x];
    __syncthreads();
  }

  for (int y = 0; y < tile_size_y; y++)
    for (int x = 0; x < tile_size_x; x++)
      c[(top + threadIdx.y + y * block_size_y) * n + left + threadIdx.x + x * block_size_x] =
          sum[y][x];
}
