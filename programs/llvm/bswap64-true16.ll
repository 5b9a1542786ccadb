; The bytes of 0x0807060504030201 must be reversed. With 16-bit registers, the pass copies each half of the value
; through a 16-bit register on its way to v_perm_b32, which loses the upper two bytes of each. At -O2 the coalescer hides this.
; Pass at fault: amdgpu-isel
; Fails: wavesan run bswap64-true16.ll --target gfx1100 --launch bswap64-true16.json -- -O0
; Shows: [0] is 84280068, expected 84281096
; Passes: wavesan run bswap64-true16.ll --target gfx1100 --launch bswap64-true16.json -- -O0 -mattr=-real-true16
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %value = load i64, ptr addrspace(1) %slot
  %swapped = call i64 @llvm.bswap.i64(i64 %value)
  store i64 %swapped, ptr addrspace(1) %out
  ret void
}
