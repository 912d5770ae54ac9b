import numpy as np
from numpy.typing import NDArray

def draw_rows(
    key: int,
    words: NDArray[np.int32],
    frequency: NDArray[np.float32],
    base: NDArray[np.float32],
    slope: NDArray[np.float32],
    seen_start: NDArray[np.int64],
    seen_column: NDArray[np.int32],
) -> NDArray[np.float32]: ...
