; out[i] = in[i] + 1
; The fault: the descriptor allows v0 to v7.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_b32 v2, v1, s[4:5]
  s_waitcnt vmcnt(0)
  v_add_nc_u32 v8, 1, v2                           ; register-budget
  global_store_b32 v1, v8, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
