import numpy as np
import triton
import triton.language as tl
from triton.runtime import driver


@triton.jit
def softmax(out, source, out_stride, source_stride, rows, columns, WIDTH: tl.constexpr, STAGES: tl.constexpr):
    column = tl.arange(0, WIDTH)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=STAGES):
        values = tl.load(source + row * source_stride + column, mask=column < columns, other=-float("inf"))
        powers = tl.exp(values - tl.max(values, axis=0))
        tl.store(out + row * out_stride + column, powers / tl.sum(powers, axis=0), mask=column < columns)


properties = driver.active.utils.get_device_properties(driver.active.get_active_torch_device().index)
x = np.random.default_rng(2).normal(size=(123, 900)).astype(np.float32)[:, 7:788]
y = np.empty(x.shape, np.float32)
arguments = (y, x, y.strides[0] // 4, x.strides[0] // 4, *x.shape, 1024, 2)

kernel = softmax.warmup(*arguments, num_warps=8, grid=(1,))
kernel._init_handles()
by_registers = properties["max_num_regs"] // (kernel.n_regs * properties["warpSize"] * 8)
by_threads = properties["max_threads_per_sm"] // (properties["warpSize"] * 8)
kernel[(properties["multiprocessor_count"] * min(by_registers, by_threads), 1, 1)](*arguments)
np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), rtol=1e-5)
