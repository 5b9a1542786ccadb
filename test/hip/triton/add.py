import numpy as np
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    total = tl.load(x + at, mask=inside) + tl.load(y + at, mask=inside)
    tl.store(out + at, total, mask=inside)


def launch(x, y, out):
    add[lambda meta: (triton.cdiv(out.size, meta["BLOCK"]),)](x, y, out=out, n=np.int32(out.size), BLOCK=1024)


x, y = np.random.default_rng(1).normal(size=(2, 9215)).astype(np.float32)
# One element short of whole blocks, and with room behind it, so that only exact bounds show an overrun.
room = np.zeros(9300, np.float32)
launch(x, y, room[:9215])
assert (room[:9215] == x + y).all() and not room[9215:].any()
