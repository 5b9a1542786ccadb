; Work-group 1 writes out[i] = i + 1 and raises a flag. Group 0 waits for the flag, and doubles each value.
; The fault: the flag orders the two groups, but the reader's caches may still hold the old values.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; flag, out
  v_lshlrev_b32 v1, 2, v0
  v_mov_b32 v3, 0
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s2, 0
  s_cbranch_scc1 .Lconsume
  v_add_nc_u32 v2, 1, v0
  global_store_b32 v1, v2, s[6:7]
  s_waitcnt_vscnt null, 0
  v_mov_b32 v2, 1
  global_store_b32 v3, v2, s[4:5]
  s_endpgm
.Lconsume:
  global_load_b32 v2, v3, s[6:7] offset:64         ; a neighbour, which brings the line into the caches
  s_waitcnt vmcnt(0)
.Lpoll:
  global_load_b32 v2, v3, s[4:5] glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc_lo, 0, v2
  s_cbranch_vccnz .Lpoll
  global_load_b32 v2, v1, s[6:7]                   ; stale-cache
  s_waitcnt vmcnt(0)
  v_add_nc_u32 v2, v2, v2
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
