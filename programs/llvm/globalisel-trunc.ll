; The low bytes of 0x00bb00aa's halves make 0xbbaa. With true 16-bit registers, a G_UNMERGE_VALUES of an SGPR
; into halves is selected without a shift for the high half, which gives 0xaaaa.
; Pass at fault: instruction-select
; Fails: wavesan run globalisel-trunc.ll --target gfx1100 --launch globalisel-trunc.json -- -O2 -global-isel
; Shows: is 43690, expected 48042
; Passes: wavesan run globalisel-trunc.ll --target gfx1100 --launch globalisel-trunc.json -- -O2
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @trunc(ptr addrspace(1) %out, i32 %word) {
  %halves = bitcast i32 %word to <2 x i16>
  %bytes = trunc <2 x i16> %halves to <2 x i8>
  %packed = bitcast <2 x i8> %bytes to i16
  %result = zext i16 %packed to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}
