import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows

UNIT_MULTIPLE: int

class Layers:
    def __init__(
        self,
        first: NDArray[np.float32],
        second: NDArray[np.float32],
        bias: NDArray[np.float32],
        inputs: tuple[Rows, NDArray[np.int32], NDArray[np.int8]],
    ) -> None: ...
    def start_training(
        self, rate: float, input_dropout: float, hidden_dropout: float, seed: int
    ) -> None: ...
    def scores(
        self, start: NDArray[np.int64], outputs: NDArray[np.int32]
    ) -> NDArray[np.float32]: ...
    def all_scores(self) -> NDArray[np.float32]: ...
    def learn_classes(
        self,
        examples: NDArray[np.int64],
        options: Rows,
        targets: Rows,
        exposure: NDArray[np.float32],
    ) -> None: ...
