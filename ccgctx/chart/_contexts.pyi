import numpy as np
from numpy.typing import NDArray

from ccgctx.chart.contexts import ContextFactor

class Contexts:
    def __init__(
        self,
        nodes: NDArray[np.void],
        start: NDArray[np.int64],
        parent: NDArray[np.int32],
        categories: int,
        first_terminal: int,
        edge: int,
    ) -> None: ...
    def pairs(self) -> NDArray[np.int32]: ...
    def weigh(self, factor: ContextFactor) -> NDArray[np.float32]: ...
