; A funnel shift of i96 must compile. Type legalization takes the amount modulo 96 with a 128-bit urem,
; for which the target has neither an expansion nor a library call.
; Pass at fault: amdgpu-isel
; Fails: wavesan run funnel-shift-i96.ll --target gfx942 -- -O2
; Shows: unsupported library call operation
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i96 %value, i96 %amount) {
  %rotated = call i96 @llvm.fshl.i96(i96 %value, i96 %value, i96 %amount)
  store i96 %rotated, ptr addrspace(1) %out
  ret void
}
