; This must compile. A truncated 32-bit shift is narrowed to 16 bits but keeps its 32-bit amount,
; which is not legal and cannot be selected.
; Pass at fault: amdgpu-postlegalizer-combiner
; Fails: wavesan run globalisel-narrow-shift.ll --target gfx1030 --launch globalisel-narrow-shift.json -- -O2 -global-isel
; Shows: (s16) = G_SHL
; Passes: wavesan run globalisel-narrow-shift.ll --target gfx1030 --launch globalisel-narrow-shift.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @narrow_shift(ptr addrspace(1) %out, i1 %flip) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %doubled = shl i32 %id, 1
  %bit = trunc i32 %doubled to i1
  %sum = add i1 %bit, %flip
  %result = select i1 %sum, i32 10, i32 20
  store i32 %result, ptr addrspace(1) %out
  ret void
}
