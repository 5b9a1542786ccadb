; Two allocas of 512 bytes must fit in a stack of 16 KiB. With flat scratch the stack pointer counts bytes of one lane,
; but the pass still multiplies the size by the wave size, so the second alloca begins 32 KiB after the first.
; Pass at fault: amdgpu-isel
; Fails: wavesan run alloca-size.ll --target gfx942 --launch alloca-size.json -- -O2
; Shows: [stack-overflow]
; Passes: wavesan run alloca-size.ll --target gfx90a --launch alloca-size.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %bytes) {
  %first = alloca i8, i32 %bytes, align 4, addrspace(5)
  %second = alloca i8, i32 %bytes, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %first
  store volatile i32 7, ptr addrspace(5) %second
  %value = load volatile i32, ptr addrspace(5) %second
  store i32 %value, ptr addrspace(1) %out
  ret void
}
