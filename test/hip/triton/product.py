import numpy as np
import triton
import triton.language as tl

CONFIGS = [triton.Config({"TILE": 32, "DEPTH": 32}, num_warps=2), triton.Config({"TILE": 64, "DEPTH": 16}, num_warps=4)]


@triton.autotune(CONFIGS, key=["m", "n", "k"], restore_value=["c"])
@triton.jit
def add_product(a, b, c, m, n, k, b_row, b_column, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    inside = (rows < m) & (columns < n)
    total = tl.load(c + rows * n + columns, mask=inside, other=0.0)
    for start in range(0, k, DEPTH):
        steps = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows % m * k + steps[None, :], mask=steps[None, :] < k, other=0.0)
        right = tl.load(b + steps[:, None] * b_row + columns % n * b_column, mask=steps[:, None] < k, other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total, mask=inside)


m, n, k = 100, 70, 90
random = np.random.default_rng(3)
a, b = random.integers(-4, 5, (m, k)).astype(np.float16), random.integers(-4, 5, (n, k)).astype(np.float16).T
c = np.ones((m, n), np.float32)
grid = lambda meta: (triton.cdiv(m, meta["TILE"]), triton.cdiv(n, meta["TILE"]))
add_product[grid](a, b, c, m, n, k, *(stride // b.itemsize for stride in b.strides))
assert (c == 1 + a.astype(np.float32) @ b.astype(np.float32)).all()
