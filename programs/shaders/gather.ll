; A compute shader: out[t] = table[indices[t]]. An index past the table's descriptor reads zero, which is no fault.
; llc-22 -mcpu=gfx1200 -filetype=obj gather.ll -o gather-gfx1200.o
target triple = "amdgcn--amdpal"

define amdgpu_cs void @gather(ptr addrspace(8) inreg %table, ptr addrspace(4) inreg %descriptors, i32 %ids) {
  %t = and i32 %ids, 1023
  %offset = shl i32 %t, 2
  %indices = load ptr addrspace(8), ptr addrspace(4) %descriptors, align 16
  %second = getelementptr i8, ptr addrspace(4) %descriptors, i64 16
  %out = load ptr addrspace(8), ptr addrspace(4) %second, align 16
  %index = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %indices, i32 %offset, i32 0, i32 0)
  %entry = shl i32 %index, 2
  %value = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %table, i32 %entry, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %value, ptr addrspace(8) %out, i32 %offset, i32 0, i32 0)
  ret void
}

!amdgpu.pal.metadata.msgpack = !{!0}
; { amdpal.version: [3, 0] }
!0 = !{!"\81\AEamdpal.version\92\03\00"}
