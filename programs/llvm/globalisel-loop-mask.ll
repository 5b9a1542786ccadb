; This must compile. The phi of the lanes that have left the loop has an input with no bank yet, so it gets a VGPR,
; from which the mask cannot be copied back.
; Pass at fault: regbankselect
; Fails: wavesan run globalisel-loop-mask.ll --target gfx900 --launch globalisel-loop-mask.json -- -O0 -global-isel
; Shows: illegal VGPR to SGPR copy
; Passes: wavesan run globalisel-loop-mask.ll --target gfx900 --launch globalisel-loop-mask.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @loop_mask(i1 %again) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  br i1 %again, label %loop, label %latch

latch:
  %stays = icmp ugt i32 %id, 1000
  br i1 %stays, label %loop, label %exit

exit:
  ret void
}
