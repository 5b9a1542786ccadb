; Two back edges share a header, and lane n takes the inner one n times. %small is true in every lane, so each must store 1.
; The pass merges the lane mask of %small only in the outer latch. By then the inner loop has cleared the bits of lanes that left early.
; Pass at fault: si-i1-copies
; Fails: wavesan run i1-leaves-loop.ll --target gfx1100 --launch i1-leaves-loop.json -- -O0
; Shows: [0] is 0, expected 1
; Passes: wavesan run i1-leaves-loop.ll --target gfx1100 --launch i1-leaves-loop.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %never) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %n = phi i32 [ 0, %entry ], [ %next, %head ], [ %next, %tail ]
  %small = icmp ult i32 %n, 100
  %next = add i32 %n, 1
  %more = icmp ult i32 %n, %lane
  br i1 %more, label %head, label %tail
tail:
  %outer = icmp eq i32 %next, %never
  br i1 %outer, label %head, label %exit
exit:
  %result = zext i1 %small to i32
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %slot
  ret void
}
