/* out = 2 * in + 1. MODE picks one way for a configuration to misbehave. */
extern "C" __global__ void scale(float *out, float *in, int n)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#if MODE == 1
  ((volatile float *)out)[(long long)n << 32] = 1;
#elif MODE == 2
  while (((volatile float *)in)[0] >= 0) {}
#elif MODE == 3
#error this configuration does not compile
#elif MODE == 8
  __shared__ volatile float too_big[1 << 16];
  too_big[i] = in[i];
  __syncthreads();
  out[i] = too_big[n - i];
#elif MODE == 10
  if (i == 0) printf("{\"not\": \"a message\"}\n");
#elif MODE == 12
  assert(i != 99);
#endif
  if (i < (MODE == 6 ? n / 2 : n)) out[i] = 2 * in[i] + 1;
#if MODE == 4
  if (i == 777) out[i] += 1;
#elif MODE == 5
  if (i == 3) out[i] = __int_as_float(0x7fc00000);
#elif MODE == 7
  if (i == 0) in[0] = -5;
#elif MODE == 9
  if (i == 0) out[n] = 1;
#endif
}
