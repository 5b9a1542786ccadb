; The loop's last vector must be stored. The pass splits the exit's phi, and joins its parts ahead of llvm.amdgcn.end.cf,
; where no lane is active yet.
; Pass at fault: legalizer
; Fails: wavesan run globalisel-split-phi-exit.ll --target gfx900 --launch globalisel-split-phi-exit.json -- -O0 -global-isel
; Shows: is 0, expected 131073
; Passes: wavesan run globalisel-split-phi-exit.ll --target gfx900 --launch globalisel-split-phi-exit.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @split_phi_exit(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %before = phi <8 x i16> [ zeroinitializer, %entry ], [ %after, %loop ]
  %after = add <8 x i16> %before, <i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8>
  %again = icmp ugt i32 %id, 1000
  br i1 %again, label %loop, label %exit

exit:
  store <8 x i16> %after, ptr addrspace(1) %out
  ret void
}
