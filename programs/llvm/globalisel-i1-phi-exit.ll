; Each work-item must store its count of turns. The pass turns the exit's i1 phi into a copy ahead of llvm.amdgcn.end.cf.
; The copy for the other phi then goes there too, and is spilled while no lane is active.
; Pass at fault: amdgpu-global-isel-divergence-lowering
; Fails: wavesan run globalisel-i1-phi-exit.ll --target gfx900 --launch globalisel-i1-phi-exit.json -- -O0 -global-isel
; Shows: is 0, expected 1
; Passes: wavesan run globalisel-i1-phi-exit.ll --target gfx900 --launch globalisel-i1-phi-exit.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @i1_phi_exit(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %done = phi i32 [ 0, %entry ], [ %turns, %loop ]
  %turns = add i32 %done, 1
  %again = icmp ult i32 %done, %id
  br i1 %again, label %loop, label %exit

exit:
  %result = select i1 %again, i32 100, i32 %turns
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %slot
  ret void
}
