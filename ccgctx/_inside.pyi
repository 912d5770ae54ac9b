import numpy as np
from numpy.typing import NDArray

class Sentences:
    def __init__(
        self,
        chosen: NDArray[np.intp],
        token_start: NDArray[np.int64],
        token_row: NDArray[np.int32],
        row_start: NDArray[np.int64],
        category: NDArray[np.int32],
        weight: NDArray[np.float32],
        bracket_start: NDArray[np.int64],
        brackets: NDArray[np.int32],
    ) -> None: ...

class Chart:
    applications: int
