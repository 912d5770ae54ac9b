import numpy as np
from numpy.typing import NDArray

class Consensus:
    def __init__(
        self, parent: NDArray[np.int32], arity: NDArray[np.int8], head_side: NDArray[np.int8]
    ) -> None: ...
    def choose(
        self, samples: NDArray[np.void], slots: NDArray[np.int64], weights: NDArray[np.float64]
    ) -> NDArray[np.void]: ...
