"""Lets Triton launch kernels on wavesan's GPU, with NumPy arrays or CPU tensors as their arguments."""

import functools
import sys

from triton.backends.amd.compiler import HIPBackend
from triton.runtime import Autotuner, JITFunction

from .arguments import as_triton_takes, map_leaves
from .driver import Driver


def taking_numpy(run):
    @functools.wraps(run)
    def run_on_numpy(self, *args, **kwargs):
        kwargs = {name: map_leaves(as_triton_takes, value) for name, value in kwargs.items()}
        return run(self, *map_leaves(as_triton_takes, args), **kwargs)

    return run_on_numpy


def without_torch(is_within_2gb):
    """Triton's own imports PyTorch, only to ask whether the argument is a tensor."""

    def is_small(argument):
        if hasattr(argument, "ptr_range"):
            return argument.ptr_range() < 2**31
        return "torch" in sys.modules and is_within_2gb(argument)

    return staticmethod(is_small)


def tune_afresh(_autotuner, _key, _configs, benchmark):
    """A choice from the disk would leave configurations unchecked, and one made here would mislead a real GPU."""
    benchmark()
    return False


def install():
    # `triton.runtime.driver` is an object, which hides the module of that name.
    sys.modules["triton.runtime.driver"]._create_driver = Driver
    HIPBackend.is_within_2gb = without_torch(HIPBackend.is_within_2gb)
    JITFunction.run = taking_numpy(JITFunction.run)
    Autotuner.run = taking_numpy(Autotuner.run)
    Autotuner.check_disk_cache = tune_afresh
