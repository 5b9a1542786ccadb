// A matrix product that is correct and slow. docs/tuning.md makes it fast.
	PADDING = 0
	BUFFERS = 1
	.include "parts.inc"

	begin_gemm
	load_tile
	s_waitcnt vmcnt(0)
next_tile:
	write_tile
	s_waitcnt lgkmcnt(0)
	s_barrier			// the tile is in LDS
	load_tile			// for the next trip
	s_waitcnt vmcnt(0)
	read_half 0
	read_half 1
	s_waitcnt lgkmcnt(0)
	multiply_half 0
	multiply_half 1
	s_barrier			// all waves have read the tile
	repeat next_tile
	end_gemm
