// Scattered loads: each work-item reads pseudo-random places of a table whose size is a power of two.
kernel void gather(global uint *out, global const uint *table, uint mask, uint reads) {
  uint item = get_global_id(0), state = item, sum = 0;
  for (uint i = 0; i < reads; i++) {
    state = state * 1664525u + 1013904223u;
    sum += table[(state >> 8) & mask];
  }
  out[item] = sum;
}
