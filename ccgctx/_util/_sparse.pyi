import numpy as np
from numpy.typing import NDArray

def find_entries(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    start: NDArray[np.int64],
    column: NDArray[np.int32],
) -> NDArray[np.int64]: ...
