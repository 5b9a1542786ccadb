; out[i] = i, with a copy in scratch
; The fix: wait until only the global store can be pending.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl sample
.p2align 8
.type sample,@function
sample:
  s_load_b128 s[4:7], s[0:1], 0                    ; in, out
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  scratch_store_b32 off, v0, off
  global_store_b32 v1, v0, s[6:7]
  s_waitcnt_vscnt null, 1
  s_nop 0
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel sample
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 1
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 4
.end_amdhsa_kernel
