; %index is 0, so <0, 4> must be stored. One s_and_b32 feeds a test for 0 and a test for 1. The pass folds both into it,
; and the second fold turns it into s_bitcmp0_b32, which inverts SCC for the first test's select too.
; Pass at fault: peephole-opt
; Fails: wavesan run opposite-compares.ll --target gfx942 --launch opposite-compares.json -- -O2
; Shows: [2] is 0, expected 4
; Passes: wavesan run opposite-compares.ll --target gfx942 --launch opposite-compares.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %index) {
  %bit = and i32 %index, 1
  %pair = insertelement <2 x i64> <i64 4, i64 4>, i64 0, i32 %bit
  store <2 x i64> %pair, ptr addrspace(1) %out
  ret void
}
