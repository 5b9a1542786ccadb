; Asserts that in[i] is a valid index, and then stores out[i] = in[i]. The input holds 0 to 63.
; The fault: the assertion takes 63 for the size, and not for the last index.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_wait_kmcnt 0
  global_load_b32 v2, v1, s[4:5]
  s_wait_loadcnt 0
  v_cmp_le_u32 vcc_lo, 63, v2
  s_cbranch_vccz .Lvalid
  s_trap 2                                         ; trap
.Lvalid:
  global_store_b32 v1, v2, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
