; A cycle with two entries, one of which branches to itself. %n goes from 0 to 1 on that edge, so 1 must be stored.
; The pass moves the phi to a guard block, and gives it its own old value on that edge instead of 1.
; Pass at fault: fix-irreducible
; Fails: wavesan run irreducible-self-loop.ll --target gfx1100 --launch irreducible-self-loop.json -- -O0
; Shows: [0] is 0, expected 1
; Passes: wavesan run irreducible-self-loop.ll --target gfx1100 --launch irreducible-self-loop.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %skip, i1 %back) {
entry:
  br i1 %skip, label %join, label %twice
twice:
  %n = phi i32 [ 0, %entry ], [ 1, %twice ], [ 2, %join ]
  store i32 %n, ptr addrspace(1) %out
  %trips = getelementptr i32, ptr addrspace(1) %out, i32 1
  %trip = load i32, ptr addrspace(1) %trips
  %next = add i32 %trip, 1
  store i32 %next, ptr addrspace(1) %trips
  %first = icmp eq i32 %trip, 0
  br i1 %first, label %twice, label %join
join:
  br i1 %back, label %twice, label %exit
exit:
  ret void
}
