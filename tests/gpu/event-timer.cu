// Times the baseline of each CUDA example, and prints one JSON object a line. It shares no code
// with Kernel Dyno: nvcc compiles the kernels, and the CUDA runtime launches them.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define block_size_x 16
#define block_size_y 16
#define tile_size_x 1
#define tile_size_y 1
#define DEPTH 16
#define USE_SHARED 0
#define USE_VECTORS 0
#define USE_SHUFFLE 0
#include "convolution-cuda/convolution.cu"
#include "matmul-cuda/matmul.cu"
#include "reduction-cuda/reduction.cu"

constexpr int side = 2048;
constexpr int n_values = 16000003;
constexpr int reduction_threads = 256, reduction_blocks = 32;
constexpr int n_samples = 101;
// Long enough for the clocks to ramp up.
constexpr float warm_up_ms = 500;
// A hundred steps of NVML's energy counter.
constexpr float long_run_ms = 10000;

static void insist(cudaError_t result) {
  if (result != cudaSuccess) {
    fprintf(stderr, "event-timer: %s\n", cudaGetErrorString(result));
    exit(EXIT_FAILURE);
  }
}

// The values are the examples' own, because data affects power and so the clocks.
template <class T, class Fill> static T *upload(int count, Fill fill) {
  T *values;
  insist(cudaMallocHost(&values, count * sizeof(T)));
  for (int i = 0; i < count; i++)
    values[i] = fill(i);
  T *memory;
  insist(cudaMalloc(&memory, count * sizeof(T)));
  insist(cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyHostToDevice));
  insist(cudaFreeHost(values));
  return memory;
}

// The host queues launches faster than the device ends them, so the time between two events holds
// no wait for the host.
template <class Launch> static float median_ms(Launch launch) {
  cudaEvent_t events[n_samples + 1];
  for (cudaEvent_t &event : events)
    insist(cudaEventCreate(&event));
  float times[n_samples];
  for (float spent_ms = 0; spent_ms < warm_up_ms;) {
    for (cudaEvent_t event : events) {
      launch();
      insist(cudaEventRecord(event));
    }
    insist(cudaGetLastError());
    insist(cudaDeviceSynchronize());
    for (int i = 0; i < n_samples; i++) {
      insist(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
      spent_ms += times[i];
    }
  }
  std::sort(times, times + n_samples);
  return times[n_samples / 2];
}

static void report(const char *project, float time_ms) {
  printf("{\"project\": \"%s\", \"time_ms\": %.6f}\n", project, time_ms);
}

// Prints a line once the device is warm, and another with the number of launches since.
template <class Launch> static void sustain(Launch launch) {
  int count = long_run_ms / median_ms(launch) + 1;
  for (int launches : {count / 5, count}) {
    for (int i = 0; i < launches; i++)
      launch();
    insist(cudaDeviceSynchronize());
    printf("%d\n", launches);
    fflush(stdout);
  }
}

int main(int argc, char **argv) {
  const dim3 block(block_size_x, block_size_y), grid(side / block.x, side / block.y);
  auto zero = [](int) { return 0; };
  float *out = upload<float>(side * side, zero);

  float *a = upload<float>(side * side, [](int i) { return i / side % 61 + i % side % 31; });
  float *b = upload<float>(side * side, [](int i) { return i % side % 67 - i / side % 31; });
  auto multiply = [&] { matmul<<<grid, block>>>(out, a, b, side); };
  if (argc > 1 && strcmp(argv[1], "--sustain") == 0) {
    sustain(multiply);
    return EXIT_SUCCESS;
  }
  report("matmul-cuda/matmul.json", median_ms(multiply));

  constexpr int pitch = side + border;
  float *image =
      upload<float>(pitch * pitch, [](int i) { return (3 * (i % pitch) + 31 * (i / pitch)) % 101; });
  float *filter = upload<float>(filter_size * filter_size, [](int i) { return i + 1; });
  insist(cudaMemcpyToSymbol(weights, filter, sizeof weights, 0, cudaMemcpyDeviceToDevice));
  report("convolution-cuda/convolution.json",
         median_ms([&] { convolution<<<grid, block>>>(out, image, side); }));

  int *total = upload<int>(1, zero);
  int *values = upload<int>(n_values, [](int i) { return i % 101 + 1; });
  report("reduction-cuda/reduction.json", median_ms([&] {
           reduce<reduction_threads>
               <<<reduction_blocks, reduction_threads>>>(total, values, n_values);
         }));
}
