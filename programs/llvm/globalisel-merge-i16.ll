; This must compile. With true 16-bit registers, the legalizer keeps a G_MERGE_VALUES of 16-bit parts,
; which the selector has no pattern for.
; Pass at fault: instruction-select
; Fails: wavesan run globalisel-merge-i16.ll --target gfx1100 --launch globalisel-merge-i16.json -- -O2 -global-isel
; Shows: = G_MERGE_VALUES
; Passes: wavesan run globalisel-merge-i16.ll --target gfx1100 --launch globalisel-merge-i16.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @merge_i16(ptr addrspace(1) %out) {
  store <3 x i8> <i8 1, i8 2, i8 3>, ptr addrspace(1) %out, align 1
  ret void
}
