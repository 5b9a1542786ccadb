import numpy as np
import triton
import triton.language as tl


@triton.jit
def double(source, step, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, 2 * tl.load(source + at * step))


@triton.jit
def write_then_read(first, second, out):
    tl.store(first + 3, 42)
    tl.debug_barrier()
    tl.store(out, tl.load(second))


@triton.jit
def gather(table, out, N: tl.constexpr):
    row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.int32))
    tl.store(out + tl.program_id(0) * N + tl.arange(0, N), tl.load(row + tl.arange(0, N)))


x, out = np.arange(512, dtype=np.int32), np.empty(256, np.int32)
double[(1,)](x[::-2], -2, out, 256)
assert (out == 2 * x[::-2]).all()

double[(1,)](x, 1, x, 512)
assert (x == 2 * np.arange(512)).all()

write_then_read[(1,)](x[1:], x[4:], out, num_warps=1)
assert out[0] == x[4] == 42

rows = [np.full(128, value, np.int32) for value in (5, 6)]
table = np.array([row.ctypes.data for row in rows], np.int64)
gather[(2,)](table, out, 128)
assert (out == np.concatenate(rows)).all() and table[1] == rows[1].ctypes.data
