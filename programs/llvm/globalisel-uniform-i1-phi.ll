; This must compile. The uniform counter gets a VGPR, so the uniform i1 phi of the loop's exits becomes a lane mask,
; after the pass that lowers phis of lane masks has run.
; Pass at fault: regbankselect
; Fails: wavesan run globalisel-uniform-i1-phi.ll --target gfx900 --launch globalisel-uniform-i1-phi.json -- -O2 -global-isel
; Shows: (s1) = G_PHI
; Passes: wavesan run globalisel-uniform-i1-phi.ll --target gfx900 --launch globalisel-uniform-i1-phi.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @uniform_i1_phi(i1 %go_on) {
entry:
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %go_on, label %latch, label %exit

latch:
  %is_first = icmp ult i32 %count, 1
  %next = add i32 %count, 1
  br i1 %is_first, label %loop, label %exit

exit:
  ret void
}
