; out[i] = (i ^ 1) + 1, taken from the neighbouring lane
; The fix: supply two wait states.

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_dwordx4 s[4:7], s[0:1], 0                 ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  v_add_u32 v2, 1, v0
  s_nop 1
  v_mov_b32_dpp v3, v2 quad_perm:[1,0,3,2]
  global_store_dword v1, v3, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
