// y = a * x + y. The last work-group is only partly inside the arrays.
kernel void saxpy(float a, global const float *x, global float *y, uint n) {
  uint i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}
