// One step of diffusion on a square grid: the mean of each point and its four neighbours, clamped at the edges.
kernel void five_point(global float *out, global const float *in, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  int west = x > 0 ? x - 1 : x, east = x < width - 1 ? x + 1 : x;
  int north = y > 0 ? y - 1 : y, south = y < width - 1 ? y + 1 : y;
  float neighbours = in[y * width + west] + in[y * width + east] + in[north * width + x] + in[south * width + x];
  out[y * width + x] = 0.2f * (in[y * width + x] + neighbours);
}
