// Divergent 64-bit arithmetic: each work-item follows a Collatz sequence to its end, and hashes its odd terms.
kernel void collatz(global uint *out) {
  uint item = get_global_id(0);
  ulong term = (ulong)item * 2654435761u + 1, hash = 0;
  while (term != 1) {
    if (term % 2 == 0) {
      term /= 2;
    } else {
      hash = (hash ^ term) * 0x9e3779b97f4a7c15ul + term % 1000003;
      term = 3 * term + 1;
    }
  }
  out[item] = hash >> 32;
}
