; Work-item 0 must store 10, and work-item 1 must store 20. The phi gets an SGPR because both of its inputs
; are uniform, though the branch is not, so both store 20.
; Pass at fault: regbankselect
; Fails: wavesan run globalisel-divergent-phi.ll --target gfx900 --launch globalisel-divergent-phi.json -- -O2 -global-isel
; Shows: is 20, expected 10
; Passes: wavesan run globalisel-divergent-phi.ll --target gfx900 --launch globalisel-divergent-phi.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @divergent_phi(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %join, label %others

others:
  br label %join

join:
  %value = phi i32 [ 10, %entry ], [ 20, %others ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %slot
  ret void
}
