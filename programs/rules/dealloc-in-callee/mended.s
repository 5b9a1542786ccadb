; The helper stores out[i] = i and ends the wave.
; The fix: leave the message out.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, helper@rel32@lo+4
  s_addc_u32 s9, s9, helper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
  s_endpgm

.globl helper
.protected helper
.type helper,@function
helper:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  global_store_b32 v1, v0, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 34
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
