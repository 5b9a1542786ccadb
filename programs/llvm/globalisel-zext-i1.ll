; This must compile. With true 16-bit registers, the G_ZEXT puts its i1 source in a 32-bit VGPR, and the G_TRUNC
; that makes the i1 then fails to put it in a 16-bit one.
; Pass at fault: instruction-select
; Fails: wavesan run globalisel-zext-i1.ll --target gfx1100 --launch globalisel-zext-i1.json -- -O2 -global-isel
; Shows: (s1) = G_TRUNC
; Passes: wavesan run globalisel-zext-i1.ll --target gfx1100 --launch globalisel-zext-i1.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @zext_i1(ptr addrspace(1) %out, i1 %flip) {
  %byte = load i8, ptr addrspace(1) %out
  %is_odd = trunc i8 %byte to i1
  %flipped = xor i1 %is_odd, %flip
  %result = zext i1 %flipped to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}
