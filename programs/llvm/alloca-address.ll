; %index is 0, so the load must see the 7. With buffer scratch the stack pointer counts bytes of the whole wave, and the pass
; returns it as the alloca's address without dividing by the wave size. The store takes it as a wave's offset, the load as a lane's.
; Pass at fault: amdgpu-isel
; Fails: wavesan run alloca-address.ll --target gfx900 --launch alloca-address.json -- -O2
; Shows: [0] is 0, expected 7
; Passes: wavesan run alloca-address.ll --target gfx1100 --launch alloca-address.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count, i32 %index) {
  %array = alloca i32, i32 %count, addrspace(5)
  store i32 7, ptr addrspace(5) %array
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %value = load i32, ptr addrspace(5) %element
  store i32 %value, ptr addrspace(1) %out
  ret void
}
