// The parts of a matrix product for gfx942, from which each step of docs/tuning.md builds its main loop.
//
// C[m][n] is the sum over k of A[m][k] * B[n][k], all in f32. A work-group of four waves makes a 64 x 64 block of C, and
// each wave a quarter of that. A *tile* is the block's 64 rows of A and 64 rows of B, for 32 values of k. It goes from
// memory to registers, from there to LDS, and from there to the waves that multiply it.
//
// Set PADDING, the spare bytes after each row in LDS, and BUFFERS, the tiles that LDS holds, before including this file.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

	N = 128
	K = 512
	BLOCK = 64
	TILE_K = 32
	TILES = K / TILE_K

	// Distances in bytes.
	INPUT_ROW = 4 * K
	OUTPUT_ROW = 4 * N
	LDS_ROW = 4 * TILE_K + PADDING
	LDS_B = BLOCK * LDS_ROW
	LDS_TILE = 2 * BLOCK * LDS_ROW

	// Scalar registers. s[0:1] points to the arguments, s2 and s3 say which block this is, and s13 is scratch.
	A = 4
	B = 6
	C = 8
	NEXT_K = 10		// in bytes: the tile that is loaded next
	TILES_LEFT = 11
	TO_OTHER_BUFFER = 12	// from the buffer that is written to the one that is read

	// Vector registers. v0 is the work-item, and v1 to v5 are scratch.
	FROM = 6		// where the work-item's part of a tile starts in its block of A or B
	TO_LDS = 7		// and where it goes in LDS
	A_IN_LDS = 8		// where the lane's factors start
	B_IN_LDS = 9
	TO_C = 10
	LOADED = 16		// 16 registers: the work-item's part of a tile
	A_FACTORS = 32		// 16 each
	B_FACTORS = 48

// Starts the kernel: finds the addresses, and clears the sums in a[0:15].
.macro begin_gemm
	.text
	.globl gemm
	.p2align 8
	.type gemm,@function
gemm:
	s_load_dwordx4 s[A:B+1], s[0:1], 0
	s_load_dwordx2 s[C:C+1], s[0:1], 16

	// Eight neighbouring work-items copy a row of the tile, 16 bytes each.
	v_lshrrev_b32 v1, 3, v0			// row
	v_and_b32 v2, 7, v0
	v_lshlrev_b32 v2, 4, v2			// byte
	multiply_add v[FROM], v1, INPUT_ROW, v2
	multiply_add v[TO_LDS], v1, LDS_ROW, v2

	// A lane multiplies one row of A and one of B. The wave's upper 32 lanes take every other 16 bytes of them.
	v_and_b32 v1, 31, v0
	v_bfe_u32 v2, v0, 5, 1			// upper lanes
	v_bfe_u32 v3, v0, 6, 1			// right quarters
	v_lshrrev_b32 v4, 7, v0			// lower quarters
	v_lshl_add_u32 v3, v3, 5, v1		// row of B, and column of C
	v_lshl_add_u32 v1, v4, 5, v1		// row of A
	s_mov_b32 s[TO_OTHER_BUFFER], (BUFFERS - 1) * LDS_TILE
	v_lshl_add_u32 v5, v2, 4, s[TO_OTHER_BUFFER]
	multiply_add v[A_IN_LDS], v1, LDS_ROW, v5
	multiply_add v[B_IN_LDS], v3, LDS_ROW, v5

	v_lshl_add_u32 v4, v4, 3, v2
	v_lshlrev_b32 v4, 2, v4			// first row of C
	v_lshlrev_b32 v3, 2, v3
	multiply_add v[TO_C], v4, OUTPUT_ROW, v3

	.irp sum, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	v_accvgpr_write_b32 a[\sum], 0
	.endr
	s_mov_b32 s[NEXT_K], 0
	s_mov_b32 s[TILES_LEFT], TILES

	s_waitcnt lgkmcnt(0)
	advance A, s3, BLOCK * INPUT_ROW
	advance B, s2, BLOCK * INPUT_ROW
	advance C, s3, BLOCK * OUTPUT_ROW
	advance C, s2, BLOCK * 4
.endm

.macro multiply_add result, factor, constant, addend
	v_mul_u32_u24 \result, \constant, \factor
	v_add_u32 \result, \result, \addend
.endm

.macro advance pointer, steps, bytes
	s_mul_i32 s13, \steps, \bytes
	s_add_u32 s[\pointer], s[\pointer], s13
	s_addc_u32 s[\pointer+1], s[\pointer+1], 0
.endm

// Starts four loads of the next tile, which vmcnt counts. Past the end, it loads the last tile again.
.macro load_tile
	v_add_u32 v1, s[NEXT_K], v[FROM]
	v_add_u32 v2, 32 * INPUT_ROW, v1
	global_load_dwordx4 v[LOADED:LOADED+3], v1, s[A:A+1]
	global_load_dwordx4 v[LOADED+4:LOADED+7], v2, s[A:A+1]
	global_load_dwordx4 v[LOADED+8:LOADED+11], v1, s[B:B+1]
	global_load_dwordx4 v[LOADED+12:LOADED+15], v2, s[B:B+1]
	s_add_u32 s[NEXT_K], s[NEXT_K], 4 * TILE_K
	s_min_u32 s[NEXT_K], s[NEXT_K], INPUT_ROW - 4 * TILE_K
.endm

// Starts four writes of the loaded tile to LDS, which lgkmcnt counts.
.macro write_tile
	.irp part, 0, 1, 2, 3
	ds_write_b128 v[TO_LDS], v[LOADED+4*\part:LOADED+4*\part+3] offset:\part * 32 * LDS_ROW
	.endr
.endm

// Starts four reads of LDS, which lgkmcnt counts: the lane's factors for the first or the second half of a tile's k.
.macro read_half half
	.irp part, 2*\half, (2*\half+1)
	ds_read_b128 v[A_FACTORS+4*\part:A_FACTORS+4*\part+3], v[A_IN_LDS] offset:32 * \part
	ds_read_b128 v[B_FACTORS+4*\part:B_FACTORS+4*\part+3], v[B_IN_LDS] offset:LDS_B + 32 * \part
	.endr
.endm

// With two buffers, write_tile fills one while read_half reads the other. This makes them change places.
.macro swap_buffers
	v_add_u32 v[TO_LDS], s[TO_OTHER_BUFFER], v[TO_LDS]
	s_sub_u32 s[TO_OTHER_BUFFER], 0, s[TO_OTHER_BUFFER]
	v_add_u32 v[A_IN_LDS], s[TO_OTHER_BUFFER], v[A_IN_LDS]
	v_add_u32 v[B_IN_LDS], s[TO_OTHER_BUFFER], v[B_IN_LDS]
.endm

// Eight products, each of which holds the matrix pipe for 64 cycles.
.macro multiply_half half
	.irp k, 0, 1, 2, 3, 4, 5, 6, 7
	v_mfma_f32_32x32x2_f32 a[0:15], v[A_FACTORS+8*\half+\k], v[B_FACTORS+8*\half+\k], a[0:15]
	.endr
.endm

// Goes back to `label` until all tiles are done.
.macro repeat label
	s_sub_u32 s[TILES_LEFT], s[TILES_LEFT], 1
	s_cmp_lg_u32 s[TILES_LEFT], 0
	s_cbranch_scc1 \label
.endm

// Stores the sums, and ends the kernel. A lane has four runs of four rows, eight rows apart.
.macro end_gemm
	s_nop 15				// for the last product
	.irp run, 0, 1, 2, 3
	v_add_u32 v1, 8 * \run * OUTPUT_ROW, v[TO_C]
	.irp row, 0, 1, 2, 3
	global_store_dword v1, a[4*\run+\row], s[C:C+1] offset:\row * OUTPUT_ROW
	.endr
	.endr
	s_endpgm
	.size gemm, .-gemm

	.rodata
	.p2align 6
	.amdhsa_kernel gemm
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_group_segment_fixed_size BUFFERS * LDS_TILE
		.amdhsa_accum_offset 64
		.amdhsa_next_free_vgpr 80
		.amdhsa_next_free_sgpr 14
	.end_amdhsa_kernel
.endm
