import numpy as np, triton, triton.language as tl

@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)  # remove a mask, and wavesan reports this line

x, y, out = np.arange(5000.0), np.ones(5000), np.empty(5000)
add[(triton.cdiv(5000, 1024),)](x, y, out, 5000, BLOCK=1024)
print(out)
