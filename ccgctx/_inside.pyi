import numpy as np
from numpy.typing import NDArray

RULE: np.dtype[np.void]

class Grammar:
    def __init__(
        self,
        binary: NDArray[np.void],
        unary: NDArray[np.void],
        head_side: NDArray[np.int8],
        terminal: NDArray[np.float32],
        root: NDArray[np.float64],
        merit: NDArray[np.float32],
        beam: float,
        first_terminal: int,
        viterbi: bool,
    ) -> None: ...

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
