; %limit is 1, so the loop runs twice, and 16 must be stored. The select reads SCC from an s_and of vcc with exec.
; The pass deletes that s_and, since the branch on vcc does not need it, and the select reads an SCC that nothing has set.
; Pass at fault: si-pre-emit-peephole
; Fails: wavesan run branch-drops-scc.ll --target gfx1100 --launch branch-drops-scc.json -- -O2
; Shows: the branch depends on scc, which nothing has written
; Passes: wavesan run branch-drops-scc.ll --target gfx1100 --launch branch-drops-scc.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %limit = load volatile i32, ptr addrspace(1) %in
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %more = icmp ult i32 %n, %limit
  %next = select i1 %more, i32 16, i32 0
  br i1 %more, label %loop, label %exit
exit:
  store i32 %n, ptr addrspace(1) %out
  ret void
}
