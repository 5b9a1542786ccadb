; This must compile. machine-cp turns a copy from the high half of a VGPR into one from the high half of the SGPR that filled it,
; and the pass crashes as it expands that copy.
; Pass at fault: postrapseudos
; Fails: wavesan run copy-sgpr-high-half.ll --target gfx1150 -- -O2
; Shows: SIGSEGV, in Post-RA pseudo instruction expansion pass
; Passes: wavesan run copy-sgpr-high-half.ll --target gfx1150 -- -O2 -mattr=-real-true16
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %float = uitofp i32 %lane to float
  %initial = insertelement <2 x float> zeroinitializer, float %float, i32 1
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %pair = phi <2 x float> [ %initial, %entry ], [ %rounded, %loop ]
  %cleared = insertelement <2 x float> %pair, float 0.0, i32 0
  %rounded = call <2 x float> @llvm.roundeven.v2f32(<2 x float> %cleared)
  %bits = bitcast <2 x float> %rounded to i64
  %low = trunc i64 %bits to i32
  %high.half = lshr i32 %low, 16
  br i1 %again, label %loop, label %exit
exit:
  store i32 %high.half, ptr addrspace(1) %out
  ret void
}
