import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows

PADDING: int

class Pass:
    def __init__(
        self,
        first: NDArray[np.float32],
        second: NDArray[np.float32],
        features: Rows,
        windows: NDArray[np.int32],
    ) -> None: ...
    def add_logits(self, logits: NDArray[np.float32]) -> None: ...
    def fit(
        self,
        order: NDArray[np.int64],
        targets: Rows,
        exposure: NDArray[np.float32],
        rate: float,
        input_dropout: float,
        hidden_dropout: float,
        seed: int,
    ) -> None: ...
