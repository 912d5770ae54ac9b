import numpy as np
from numpy.typing import NDArray

def neighbours(
    nodes: NDArray[np.void], start: NDArray[np.int64], first_terminal: int, edge: int
) -> NDArray[np.int32]: ...
def weigh(
    nodes: NDArray[np.void],
    parent: NDArray[np.int32],
    beside: NDArray[np.int32],
    row_start: NDArray[np.int64],
    column: NDArray[np.int32],
    value: NDArray[np.float32],
    combinable: NDArray[np.uint8],
    defaults: NDArray[np.float32],
) -> NDArray[np.float32]: ...
