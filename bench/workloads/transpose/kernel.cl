// Transposes a square matrix through tiles in LDS, so that both its loads and its stores are contiguous.
#define TILE 32
#define ROWS 8

kernel __attribute__((reqd_work_group_size(TILE, ROWS, 1)))
void transpose(global float *out, global const float *in, int width) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (int row = 0; row < TILE; row += ROWS) tile[y + row][x] = in[(top + y + row) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = 0; row < TILE; row += ROWS) out[(left + y + row) * width + top + x] = tile[x][y + row];
}
