; Two work-groups each copy in[0..1] to their part of `out`; the second does so in a function that ends the wave.
; release-vgprs sends MSG_DEALLOC_VGPRS after the kernel's own store, but not after that of `finish`, which cannot know
; what its callers left pending.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.text

	.p2align 2
	.type finish,@function
finish:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_store_b32 v40, v0, s[38:39]
	s_endpgm

	.globl copy
	.p2align 8
	.type copy,@function
copy:
	s_load_b128 s[36:39], s[0:1], 0x0
	v_lshlrev_b32 v40, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_b32 v0, v40, s[36:37]
	s_cmp_eq_u32 s2, 0
	s_cbranch_scc1 .Lfirst_group
	v_add_nc_u32 v40, 8, v40
	s_mov_b32 s32, 0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, finish@rel32@lo+4
	s_addc_u32 s5, s5, finish@rel32@hi+12
	s_swappc_b64 s[30:31], s[4:5]
	s_endpgm
.Lfirst_group:
	s_waitcnt vmcnt(0)
	global_store_b32 v40, v0, s[38:39]
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel copy
		.amdhsa_kernarg_size 16
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_wavefront_size32 1
		.amdhsa_next_free_vgpr 41
		.amdhsa_next_free_sgpr 40
	.end_amdhsa_kernel
