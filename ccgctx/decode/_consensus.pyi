import numpy as np
from numpy.typing import NDArray

class Consensus:
    def __init__(
        self,
        productions: NDArray[np.int32],
        first_terminal: int,
        supertag_worth: float,
        root_worth: float,
        likelihood_worth: float,
    ) -> None: ...
    def choose(
        self,
        samples: NDArray[np.void],
        tree_start: NDArray[np.int64],
        count: int,
        terms: NDArray[np.float32],
    ) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
