; On gfx908, v_accvgpr_read needs 3 wait states after v_accvgpr_write. The loop ends in a write, s_cbranch_vccnz and s_branch.
; The pass counts both branches on the way to the read, though the second does not run if the first is taken.
; Pass at fault: post-RA-hazard-rec
; Fails: wavesan run hazard-past-branch.ll --target gfx908 --launch hazard-past-branch.json -- -O0
; Shows: 2 wait states after v_accvgpr_write writes it, and needs 3
; Passes: wavesan run hazard-past-branch.ll --target gfx90a --launch hazard-past-branch.json -- -O0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i1 %skip) {
entry:
  %constant = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %loaded = load i24, ptr addrspace(4) %constant, align 1
  switch i32 0, label %choose [ i32 2, label %zero ]
choose:
  br i1 %skip, label %zero, label %loop
loop:
  %kept = select i1 true, i24 %loaded, i24 1
  br i1 true, label %exit, label %loop
zero:
  br label %exit
exit:
  %result = phi i24 [ %kept, %loop ], [ 0, %zero ]
  store i24 %result, ptr addrspace(1) %out, align 1
  ret void
}
