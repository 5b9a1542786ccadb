// Has the kinds of instruction that Triton's kernels have, so that the build saves the bytecode that they need.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl typical
.p2align 8
.type typical,@function
typical:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 8
  s_mov_b32 s6, 0x7ffffffe
  s_mov_b32 s7, 0x27000
  s_mov_b64 s[10:11], s[6:7]
  s_mov_b32 s3, 4
  v_lshlrev_b32 v1, 4, v0
  v_lshl_add_u32 v2, s2, 11, v1
  v_xor_b32 v3, 1024, v1
  v_mov_b64 v[8:9], 0
  v_mov_b64 v[10:11], 0
  s_waitcnt lgkmcnt(0)

tile:
  buffer_load_dwordx4 v[4:7], v2, s[4:7], 0 offen
  s_waitcnt vmcnt(0)
  ds_write_b128 v1, v[4:7]
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read2_b64 v[12:15], v3 offset1:1
  ds_read_u16 v16, v3
  s_waitcnt lgkmcnt(0)
  v_perm_b32 v12, v12, v16, 0
  s_barrier
  s_nop 1
  v_mfma_f32_16x16x16_f16 v[8:11], v[12:13], v[14:15], v[8:11]
  s_sub_u32 s3, s3, 1
  s_cmp_lg_u32 s3, 0
  s_cbranch_scc1 tile

  s_nop 7
  v_max_f32_dpp v8, v8, v8 row_shr:1 bound_ctrl:1
  ds_bpermute_b32 v9, v1, v9
  s_waitcnt lgkmcnt(0)
  v_exp_f32 v9, v9
  v_pk_mul_f32 v[10:11], v[10:11], v[10:11]
  v_div_scale_f32 v4, vcc, v8, v9, v8
  v_rcp_f32 v5, v9
  s_nop 3
  v_div_fmas_f32 v4, v4, v5, v10
  v_div_fixup_f32 v4, v4, v9, v8
  v_cvt_f16_f32 v4, v4
  v_pack_b32_f16 v8, v4, v4
  buffer_store_dwordx4 v[8:11], v2, s[8:11], 0 offen
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel typical
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 2048
  .amdhsa_next_free_vgpr 24
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 24
.end_amdhsa_kernel
