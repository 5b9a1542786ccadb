; The loop runs twice, so the 7 of the first trip must be stored. The fillers use up one VGPR of SGPR spill lanes, so that %previous
; goes to a second one, which is first written in the loop. The pass puts that VGPR's IMPLICIT_DEF in the loop, and each trip loses it.
; Pass at fault: si-lower-sgpr-spills
; Fails: wavesan run spill-lanes-in-loop.ll --target gfx1100 --launch spill-lanes-in-loop.json -- -O0
; Shows: , expected 7
; Passes: wavesan run spill-lanes-in-loop.ll --target gfx1100 --launch spill-lanes-in-loop.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %filler.a = call <16 x i32> asm "", "=s"()
  %filler.b = call <8 x i32> asm "", "=s"()
  %filler.c = call <5 x i32> asm "", "=s"()
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %latch ]
  %previous = phi i32 [ poison, %entry ], [ %saved, %latch ]
  br label %latch
latch:
  %saved = add i32 %n, 7
  %next = add i32 %n, 1
  %first = icmp eq i32 %n, 0
  br i1 %first, label %loop, label %exit
exit:
  call void asm sideeffect "", "s,s,s"(<16 x i32> %filler.a, <8 x i32> %filler.b, <5 x i32> %filler.c)
  store i32 %previous, ptr addrspace(1) %out
  ret void
}
