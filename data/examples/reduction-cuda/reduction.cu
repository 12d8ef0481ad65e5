// Adds n integers to *total.
//
// block_size_x   threads in a block: a power of two, from 32 up
// BLOCKS         blocks in the grid, which strides over the input
// USE_VECTORS    1 to load four values at a time
// USE_SHUFFLE    1 to add up a warp in registers, 0 to use a tree in shared memory
template <int threads> __global__ void reduce(int *total, const int *__restrict__ values, int n) {
  const int first = blockIdx.x * threads + threadIdx.x;
  const int stride = gridDim.x * threads;
  const int vectors = USE_VECTORS ? n / 4 : 0;
  int sum = 0;
  for (int i = first; i < vectors; i += stride) {
    const int4 four = reinterpret_cast<const int4 *>(values)[i];
    sum += four.x + four.y + four.z + four.w;
  }
  for (int i = 4 * vectors + first; i < n; i += stride)
    sum += values[i];

  constexpr int lanes = USE_SHUFFLE ? 32 : 1;
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, distance);

  __shared__ int sums[threads / lanes];
  if (threadIdx.x % lanes == 0)
    sums[threadIdx.x / lanes] = sum;
  for (int half = threads / lanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    atomicAdd(total, sums[0]);
}
