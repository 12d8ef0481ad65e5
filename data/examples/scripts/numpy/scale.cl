__kernel void scale(__global float *out, __global const float *in) {
  size_t i = get_global_id(0);
  out[i] = 2 * in[i];
}
