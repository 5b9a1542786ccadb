// Division in f64: each work-item sums the first terms of the series x / (x + 1) + x / (x + 2) + ...
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void division(global double *out, global const double *in, int terms) {
  size_t item = get_global_id(0);
  double x = in[item], sum = 0.0;
  for (int k = 1; k <= terms; k++) sum += x / (x + k);
  out[item] = sum;
}
