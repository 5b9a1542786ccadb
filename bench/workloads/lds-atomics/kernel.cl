// A histogram of scrambled values, counted with LDS atomics and merged with global ones.
#define BINS 256

kernel __attribute__((reqd_work_group_size(BINS, 1, 1)))
void histogram(global uint *totals, global const uint *values, uint rounds) {
  local uint bins[BINS];
  uint item = get_local_id(0), first = get_group_id(0) * rounds * BINS + item;
  bins[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < rounds; i++) {
    uint value = values[first + i * BINS];
    uint scrambled = (value ^ value >> 5) * value * 2654435761u;
    for (uint shift = 0; shift < 32; shift += 8) atomic_inc(&bins[(scrambled >> shift) % BINS]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&totals[item], bins[item]);
}
