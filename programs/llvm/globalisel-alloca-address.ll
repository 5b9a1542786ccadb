; An alloca of 4 bytes must fit in a stack of 16 KiB. With buffer scratch the stack pointer counts bytes of the whole wave,
; and the lowering of G_DYN_STACKALLOC gives it as a lane's address without dividing by the wave size.
; Pass at fault: regbankselect
; Fails: wavesan run globalisel-alloca-address.ll --target gfx900 --launch globalisel-alloca-address.json -- -O2 -global-isel
; Shows: [stack-overflow]
; Passes: wavesan run globalisel-alloca-address.ll --target gfx942 --launch globalisel-alloca-address.json -- -O2 -global-isel
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @alloca_address(ptr addrspace(1) %out, i32 %bytes) {
  %fixed = alloca [512 x i8], align 4, addrspace(5)
  %dynamic = alloca i8, i32 %bytes, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %fixed
  store volatile i32 7, ptr addrspace(5) %dynamic
  %value = load volatile i32, ptr addrspace(5) %dynamic
  store i32 %value, ptr addrspace(1) %out
  ret void
}
