import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows

class Table:
    def __init__(
        self,
        rows: Rows,
        listed: Rows,
        frequency: NDArray[np.float32],
        tags: NDArray[np.int32],
        place: NDArray[np.int32],
        base: NDArray[np.float32],
        slope: NDArray[np.float32],
        token_start: NDArray[np.int64],
        used: NDArray[np.int32],
    ) -> None: ...
    def draw(self, first: int, stop: int, key: int) -> NDArray[np.float32]: ...
