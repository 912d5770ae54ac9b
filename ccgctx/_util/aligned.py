"""Memory that suits vector instructions."""

import math

import numpy as np
from numpy.typing import NDArray

_CACHE_LINE_FLOATS = 16


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Floats that start on a cache line, so that no whole vector of them straddles two."""
    size = math.prod(shape)
    padded = np.zeros(size + _CACHE_LINE_FLOATS, dtype=np.float32)
    return padded[-padded.ctypes.data // 4 % _CACHE_LINE_FLOATS :][:size].reshape(shape)
