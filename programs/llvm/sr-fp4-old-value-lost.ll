; 1.0 and 2.0 become the fp4 codes 2 and 4 in byte 0 of 0x11223344, and the other three bytes must stay.
; The instruction keeps those bytes of its destination, but the pass does not tie the destination to the old value.
; Pass at fault: amdgpu-isel
; Fails: wavesan run sr-fp4-old-value-lost.ll --target gfx950 --launch sr-fp4-old-value-lost.json -- -O2
; Shows: expected 287454018
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %old) {
  %codes = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32(i32 %old, <2 x float> <float 1.0, float 2.0>, i32 0, float 1.0, i32 0)
  store i32 %codes, ptr addrspace(1) %out
  ret void
}
