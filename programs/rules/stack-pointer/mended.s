; out[i] = helper(), which passes 4 * i through its frame
; The fix: set it to the end of the kernel's frame, which is empty.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s32, 0
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, helper@rel32@lo+4
  s_addc_u32 s9, s9, helper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
  global_store_b32 v1, v2, s[6:7]
  s_endpgm

.globl helper
.protected helper
.type helper,@function
helper:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  scratch_store_b32 off, v1, s32
  scratch_load_b32 v2, off, s32
  s_waitcnt vmcnt(0)
  s_setpc_b64 s[30:31]

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 34
  .amdhsa_wavefront_size32 1
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 16
.end_amdhsa_kernel
