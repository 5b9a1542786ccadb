; Extending the sign of the 48-bit 0x000200000001 must leave it as it is. For a G_SEXT_INREG from over 32 bits
; in VGPRs, the high word is made from the low word, which gives 0x000100000001.
; Pass at fault: regbankselect
; Fails: wavesan run globalisel-sext-inreg.ll --target gfx900 --launch globalisel-sext-inreg.json -- -O2 -global-isel
; Shows: is 1, expected 2
; Passes: wavesan run globalisel-sext-inreg.ll --target gfx900 --launch globalisel-sext-inreg.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sext_inreg(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i64, ptr addrspace(1) %in, i32 %id
  %wide = load i64, ptr addrspace(1) %slot
  %narrow = trunc i64 %wide to i48
  %extended = sext i48 %narrow to i64
  store i64 %extended, ptr addrspace(1) %out
  ret void
}
