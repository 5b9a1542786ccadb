; This must compile. When the high words of both factors are known to be zero, the expansion of a 128-bit
; multiplication adds a carry to a register that it never made, and RegBankSelect crashes on that.
; Pass at fault: legalizer
; Fails: wavesan run globalisel-wide-multiply.ll --target gfx950 --launch globalisel-wide-multiply.json -- -O2 -global-isel
; Shows: crashed with SIGSEGV
; Passes: wavesan run globalisel-wide-multiply.ll --target gfx950 --launch globalisel-wide-multiply.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @wide_multiply(ptr addrspace(1) %out, i64 %factor) {
  %wide = zext i64 %factor to i128
  %square = mul i128 %wide, %wide
  %shifted = lshr i128 %square, 64
  %high = trunc i128 %shifted to i64
  store i64 %high, ptr addrspace(1) %out
  ret void
}
