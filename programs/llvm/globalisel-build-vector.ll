; This must compile. With true 16-bit registers, a G_BUILD_VECTOR of an SGPR and a VGPR puts its i16 source in
; a 32-bit VGPR, and the G_TRUNC that makes the i16 then fails to put it in a 16-bit one.
; Pass at fault: instruction-select
; Fails: wavesan run globalisel-build-vector.ll --target gfx1100 --launch globalisel-build-vector.json -- -O2 -global-isel
; Shows: (s16) = G_TRUNC
; Passes: wavesan run globalisel-build-vector.ll --target gfx1100 --launch globalisel-build-vector.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @build_vector(ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %out
  %high = sext i8 %byte to i16
  %pair = insertelement <2 x i16> <i16 1, i16 1>, i16 %high, i32 1
  store <2 x i16> %pair, ptr addrspace(1) %out
  ret void
}
