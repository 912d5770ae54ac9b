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
