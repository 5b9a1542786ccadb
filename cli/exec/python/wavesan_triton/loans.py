"""Lends arrays to the device for one launch. `hip/calls/device/scripts.ts` has the other side."""

import contextlib
import ctypes
import functools
import os
import sys
import threading
from dataclasses import dataclass, field

import triton

from .arguments import extent_of
from .tables import entries_of, targets_of, translated

# Triton compiles a kernel for whether each pointer is a multiple of this.
ALIGNMENT = 16
LIBRARY_FOLDERS = tuple(os.path.dirname(path) + os.sep for path in (triton.__file__, __file__))

# The device works on copies, and two copies of one array would lose each other's writes.
one_launch_at_a_time = threading.RLock()


@dataclass
class Loan:
    """Bytes of the host that become one block of the device."""

    start: int
    end: int
    names: list = field(default_factory=list)
    extents: list = field(default_factory=list)


@functools.lru_cache(maxsize=None)
def library():
    stand_in = ctypes.CDLL(os.environ["TRITON_LIBHIP_PATH"])
    stand_in.hipGetErrorString.restype = ctypes.c_char_p
    return stand_in


def check(status, action):
    if status != 0:
        raise RuntimeError(f"{action} failed: {library().hipGetErrorString(status).decode()}")


def script_stack():
    lines, frame = [], sys._getframe()
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(LIBRARY_FOLDERS) and code.co_filename != contextlib.__file__:
            lines.append(f"{frame.f_lineno} {code.co_name} {code.co_filename}\n")
        frame = frame.f_back
    return os.fsencode("".join(lines))


def loans_for(named_extents):
    """Arrays that overlap share a block, so that the kernel finds them aliased."""
    loans = []
    for name, extent in sorted(named_extents, key=lambda pair: pair[1].start):
        if not loans or extent.start >= loans[-1].end:
            loans.append(Loan(extent.start, extent.end))
        loan = loans[-1]
        loan.end = max(loan.end, extent.end)
        loan.names.append(name)
        loan.extents.append(extent)
        # A block starts aligned. Only where that would misalign an aligned pointer does it start a few bytes early.
        if extent.pointer % ALIGNMENT == 0:
            loan.start -= loan.start % ALIGNMENT
    return loans


def lend(loan):
    """Gives the device's address of its start."""
    name = "argument " + " and ".join(dict.fromkeys(loan.names))
    address, size = ctypes.c_uint64(), loan.end - loan.start
    status = library().wavesanLend(ctypes.byref(address), ctypes.c_void_p(loan.start), ctypes.c_size_t(size), name.encode())
    check(status, f"Giving the emulated GPU {name}, of {size} bytes,")
    return address.value


def lend_all(named_extents):
    # An empty array has a null pointer, as an empty tensor has on a GPU.
    pointers = {extent: 0 for _, extent in named_extents}
    for loan in loans_for([(name, extent) for name, extent in named_extents if extent.end > extent.start]):
        shift = lend(loan) - loan.start
        pointers.update({extent: extent.pointer + shift for extent in loan.extents})
    return pointers


@contextlib.contextmanager
def lent(named_arrays):
    """Yields the device's pointer for each array's extent. At the exit the launch is over, and the arrays have its results."""
    with one_launch_at_a_time:
        tables = [(name, entries) for name, array in named_arrays if (entries := entries_of(array))]
        named_extents = [(name, extent_of(array)) for name, array in named_arrays] + targets_of(tables)
        check(library().wavesanBeginLaunch(script_stack()), "The launch")
        try:
            pointers = lend_all(named_extents)
            with translated([entries for _, entries in tables], pointers):
                yield pointers
                # The tables must not change before the kernel has ended.
                library().hipDeviceSynchronize()
        finally:
            status = library().wavesanEndLaunch()
        check(status, "The kernel")
