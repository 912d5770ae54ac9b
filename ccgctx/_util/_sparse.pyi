import numpy as np
from numpy.typing import NDArray

def find_entries(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    start: NDArray[np.int64],
    column: NDArray[np.int32],
) -> NDArray[np.int64]: ...
def locate(
    start: NDArray[np.int64], runs: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
def tally(
    rows: NDArray[np.int32], columns: NDArray[np.int32], values: NDArray[np.float64], height: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]: ...
def count_roughly(
    rows: NDArray[np.int32], columns: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]: ...
