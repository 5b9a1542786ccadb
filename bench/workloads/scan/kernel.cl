// An inclusive prefix sum of each group's values in LDS, after Hillis and Steele, and each group's total.
#define GROUP_SIZE 256

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void scan(global uint *out, global uint *totals, global const uint *in) {
  local uint sums[GROUP_SIZE];
  uint item = get_local_id(0);
  sums[item] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint distance = 1; distance < GROUP_SIZE; distance *= 2) {
    uint before = item >= distance ? sums[item - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[item] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sums[item];
  if (item == GROUP_SIZE - 1) totals[get_group_id(0)] = sums[item];
}
