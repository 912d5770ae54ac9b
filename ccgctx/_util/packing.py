"""Storing an array in few bytes, exactly; and rounding numbers so that they take fewer still."""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.aligned import aligned_zeros

_QUICK_TO_INFLATE = 2**20  # bytes


class Layout(NamedTuple):
    """How to get an array back from its deflated bytes."""

    dtype: str
    shape: tuple[int, ...]
    stored: str
    """The type of the numbers that were deflated."""
    step: float | None
    """If there is one, they are multiples of it. If not, floats were stored as their top bits."""

    @property
    def size(self) -> int:
        return math.prod(map(int, self.shape)) * np.dtype(self.dtype).itemsize


def to_8_bits(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Rounded to 255 evenly spaced levels, which suits numbers of much the same size."""
    step = np.float32(_step(weights))
    levels = weights / step
    np.multiply(np.rint(levels, out=levels).astype(np.int8), step, out=levels)
    return levels


def to_16_bits(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Rounded to between two and three digits, whatever their size: bfloat16."""
    return ((values.view(np.uint32) + np.uint32(0x8000)) >> 16 << 16).view(np.float32)


def pack(array: NDArray[Any]) -> tuple[Layout, NDArray[np.uint8]]:
    stored, step = np.ascontiguousarray(array), None
    if array.dtype.kind == "i" and array.size:
        stored = stored.astype(np.min_scalar_type(-1 - max(int(array.max()), -int(array.min()))))
    elif array.dtype == np.float32 and array.size and np.isfinite(array).all():
        if np.array_equal(array, to_8_bits(array)):
            step = _step(array)
            stored = (stored / np.float32(step)).astype(np.int8)
        elif np.array_equal(array, to_16_bits(stored)):
            stored = (stored.view(np.uint32) >> 16).astype(np.uint16)
    # Floats hold no repeats to look for. Many of them would gain a third, and slow every start.
    level = 0 if array.dtype == np.float32 and stored.nbytes > _QUICK_TO_INFLATE else 1
    deflate = zlib.compressobj(level, strategy=zlib.Z_HUFFMAN_ONLY if step else 0)
    data = np.frombuffer(deflate.compress(stored.tobytes()) + deflate.flush(), np.uint8)
    return Layout(array.dtype.str, array.shape, stored.dtype.str, step), data


def unpack(layout: Layout, data: NDArray[np.uint8]) -> NDArray[Any]:
    inflated = zlib.decompressobj().decompress(data.data, abs(layout.size) + 1)
    stored: NDArray[Any] = np.frombuffer(inflated, layout.stored).reshape(layout.shape)
    if layout.step:
        stored = np.multiply(stored, np.float32(layout.step), out=aligned_zeros(*layout.shape))
    elif np.dtype(layout.dtype) == np.float32 and stored.dtype == np.uint16:
        stored = np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
    # The kernels want arrays that they could write to.
    return stored.astype(layout.dtype, casting="safe", copy=not stored.flags.writeable)


def _step(weights: NDArray[np.float32]) -> float:
    """A power of two, so that dividing by it and multiplying back lose nothing."""
    largest = max(float(weights.max()), -float(weights.min()), 1e-30)
    return 2.0 ** math.ceil(math.log2(largest / 127))
