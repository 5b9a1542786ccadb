; out[i] = in[i] + 5
; The fault: s9 is reused while the wide load can still land on it.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  s_load_b64 s[8:9], s[4:5], 0
  global_load_b32 v2, v1, s[4:5]
  s_mov_b32 s9, 5                                  ; overwrite-in-flight
  s_waitcnt vmcnt(0) lgkmcnt(0)
  v_add_nc_u32 v2, s9, v2
  global_store_b32 v1, v2, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 10
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
