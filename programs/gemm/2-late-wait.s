// Step 2 of docs/tuning.md: the wait for a tile stands where the tile is needed, so the products hide the loads.
	PADDING = 16
	BUFFERS = 1
	.include "parts.inc"

	begin_gemm
	load_tile
next_tile:
	s_waitcnt vmcnt(0)
	write_tile
	s_waitcnt lgkmcnt(0)
	s_barrier			// the tile is in LDS
	load_tile			// for the next trip
	read_half 0
	read_half 1
	s_waitcnt lgkmcnt(0)
	multiply_half 0
	multiply_half 1
	s_barrier			// all waves have read the tile
	repeat next_tile
	end_gemm
