; 4294967276 / 1 must be 4294967276. The pass takes the dividend's many sign bits to mean that it is small, though the division
; is unsigned. It divides in floats and keeps 10 bits of the quotient.
; Pass at fault: amdgpu-isel
; Fails: wavesan run udiv-negative-constant.ll --target gfx90a --launch udiv-negative-constant.json -- -O0
; Shows: [0] is 1023, expected 4294967276
; Passes: wavesan run udiv-negative-constant.ll --target gfx90a --launch udiv-negative-constant.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %divisor = or i32 %lane, 1
  %quotient = udiv i32 -20, %divisor
  store i32 %quotient, ptr addrspace(1) %out
  ret void
}
