// Each work-group sums its 256 values in LDS. With -DNO_BARRIER the waves race.
#define GROUP_SIZE 256

kernel void block_sum(global const uint *values, global uint *sums) {
  local uint partial[GROUP_SIZE];
  uint item = get_local_id(0);
  partial[item] = values[get_global_id(0)];
  for (uint half_size = GROUP_SIZE / 2; half_size > 0; half_size /= 2) {
#ifndef NO_BARRIER
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (item < half_size) partial[item] += partial[item + half_size];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}
