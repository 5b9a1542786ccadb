; out[i] = i + helper(), which gives 3 * i
; The fault: the helper uses v40, in which its caller keeps i.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v40, v0
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, helper@rel32@lo+4
  s_addc_u32 s9, s9, helper@rel32@hi+12
  s_swappc_b64 s[30:31], s[8:9]
  v_add_nc_u32 v2, v40, v2
  global_store_b32 v1, v2, s[6:7]
  s_endpgm

.globl helper
.protected helper
.type helper,@function
helper:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_lshlrev_b32 v40, 1, v0
  v_add_nc_u32 v2, v40, v0
  s_setpc_b64 s[30:31]                             ; callee-saved

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 41
  .amdhsa_next_free_sgpr 34
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
