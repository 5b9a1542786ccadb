// A weighted 5 x 5 stencil over a square image, clamped at the edges. The weights are powers of two, so that fusing a
// multiplication with its addition changes no result.
kernel void stencil(global float *out, global const float *in, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    int row = y + dy < 0 ? 0 : y + dy < width ? y + dy : width - 1;
    for (int dx = -2; dx <= 2; dx++) {
      int column = x + dx < 0 ? 0 : x + dx < width ? x + dx : width - 1;
      sum += in[row * width + column] * (dx == 0 ? 0.5f : 0.125f) * (dy == 0 ? 0.5f : 0.25f);
    }
  }
  out[y * width + x] = sum;
}
