// Step 3 of docs/tuning.md: LDS holds two tiles, so the products of one hide the writes and reads of the next.
	PADDING = 16
	BUFFERS = 2
	.include "parts.inc"

	begin_gemm
	load_tile
	s_waitcnt vmcnt(0)
	write_tile
	load_tile
	s_waitcnt lgkmcnt(0)
	s_barrier
	swap_buffers
	read_half 0
next_tile:
	s_waitcnt lgkmcnt(0)
	read_half 1
	multiply_half 0
	s_waitcnt vmcnt(0)
	write_tile
	load_tile			// for the next trip
	s_waitcnt lgkmcnt(0)
	s_barrier			// the tile is in LDS
	swap_buffers
	read_half 0
	multiply_half 1
	repeat next_tile
	end_gemm
