"""Tables of pointers: arrays of 64-bit integers that a script has filled with `data_ptr()` of other arrays."""

import contextlib
import ctypes
import gc
import sys

from .arguments import extent_of

# Larger arrays are taken to be data, and are not searched.
MOST_ENTRIES = 1 << 16
# Linux maps nothing below the first or above the last.
ADDRESSES = range(1 << 22, 1 << 47)


def entries_of(value):
    """The array's own memory as a list of integers, if it could be a table."""
    extent = extent_of(value)
    if extent is None or not str(value.dtype).endswith("int64") or extent.end - extent.start > 8 * MOST_ENTRIES:
        return []
    entries = (ctypes.c_uint64 * ((extent.end - extent.start) // 8)).from_address(extent.start)
    return entries if any(entries) and all(entry == 0 or entry in ADDRESSES for entry in entries) else []


def live_arrays():
    """The collector does not track NumPy's arrays, so they are found through what holds them."""
    objects = gc.get_objects()
    frame = sys._getframe()
    while frame is not None:
        objects.extend(frame.f_locals.values())
        frame = frame.f_back
    objects += gc.get_referents(*(holder for holder in objects if type(holder) in (list, tuple, dict)))
    kinds = tuple(
        getattr(sys.modules[module], kind)
        for module, kind in (("numpy", "ndarray"), ("torch", "Tensor"))
        if module in sys.modules
    )
    return [one for one in objects if issubclass(type(one), kinds)]


def targets_of(named_tables):
    """Names and extents of the arrays whose first elements the entries point to."""
    names = {entry: f"{name}[{index}]" for name, entries in named_tables for index, entry in enumerate(entries) if entry}
    if not names:
        return []
    extents = set()
    for array in live_arrays():
        # A sparse tensor has no pointer.
        with contextlib.suppress(RuntimeError):
            extents.add(extent_of(array))
    return [(names[extent.pointer], extent) for extent in extents if extent is not None and extent.pointer in names]


@contextlib.contextmanager
def translated(tables, pointers):
    """The tables hold the device's pointers until the exit."""

    def replace(mapping):
        for entries in tables:
            for index, entry in enumerate(entries):
                if entry in mapping:
                    entries[index] = mapping[entry]

    to_device = {extent.pointer: pointer for extent, pointer in pointers.items() if pointer}
    replace(to_device)
    try:
        yield
    finally:
        replace({device: host for host, device in to_device.items()})
