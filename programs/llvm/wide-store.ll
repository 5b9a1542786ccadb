; Stores two vectors through a buffer resource. For gfx942, llc 22 builds the second in the registers of the first,
; directly after the store that has yet to read them. The pass adds no wait state, since the store has an SGPR offset.
; Pass at fault: post-RA-hazard-rec
; Fails: wavesan run wide-store.ll --target gfx942 -- -O2
; Shows: after a wide store reads it
; Passes: wavesan run wide-store.ll --target gfx1100 -- -O2
define amdgpu_kernel void @wide_store(ptr addrspace(1) %out, i32 %offset) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 4096, i32 159744)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 5
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(8) %buffer, i32 %at, i32 %offset, i32 0)
  %next = add i32 %at, 16
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr addrspace(8) %buffer, i32 %next, i32 %offset, i32 0)
  ret void
}
