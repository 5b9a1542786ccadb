; out[i] = in[in[i]], through a call, with no waits at all. insert-waits adds them by the call ABI: the kernel calls
; with the argument still loading, so `fetch` waits as it starts, and waits again for its result before it returns.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.text

	.p2align 2
	.type fetch,@function
fetch:
	v_lshlrev_b32 v0, 2, v0
	global_load_b32 v0, v0, s[36:37]
	s_setpc_b64 s[30:31]

	.globl gather
	.p2align 8
	.type gather,@function
gather:
	s_load_b128 s[36:39], s[0:1], 0x0
	v_lshlrev_b32 v40, 2, v0
	global_load_b32 v0, v40, s[36:37]
	s_mov_b32 s32, 0
	s_getpc_b64 s[4:5]
	s_add_u32 s4, s4, fetch@rel32@lo+4
	s_addc_u32 s5, s5, fetch@rel32@hi+12
	s_swappc_b64 s[30:31], s[4:5]
	global_store_b32 v40, v0, s[38:39]
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel gather
		.amdhsa_kernarg_size 16
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_wavefront_size32 1
		.amdhsa_next_free_vgpr 41
		.amdhsa_next_free_sgpr 40
	.end_amdhsa_kernel
