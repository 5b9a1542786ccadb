; Both calls go through pointers that differ by lane, and must return. The pass wraps the first call in a loop over the pointers,
; and moves into its body the instruction that makes the pointer, which the loop's header has by then read.
; Pass at fault: si-fix-sgpr-copies
; Fails: wavesan run waterfall-swallows-callee.ll --target gfx950 --launch waterfall-swallows-callee.json -- -O0
; Shows: the target of the jump depends on
; Passes: wavesan run waterfall-swallows-callee.ll --target gfx950 --launch waterfall-swallows-callee.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i8, ptr addrspace(1) %in, i32 %lane
  %byte = load i8, ptr addrspace(1) %slot, align 1
  %odd = trunc i8 %byte to i1
  %even = xor i1 %odd, true
  %first = select i1 %even, ptr @f2, ptr @f1
  %first.result = call fastcc i24 %first(ptr addrspace(1) %in, i16 0, i1 false, i24 0)
  %second = select i1 %odd, ptr @f1, ptr @f2
  %second.result = call fastcc i24 %second(ptr addrspace(1) %in, i16 0, i1 false, i24 0)
  ret void
}

define fastcc i24 @f1(ptr addrspace(1) %in, i16 %a1, i1 %a2, i24 %a3) {
  ret i24 0
}

define fastcc i24 @f2(ptr addrspace(1) %in, i16 %a1, i1 %a2, i24 %a3) {
  ret i24 0
}
