import numpy as np
from numpy.typing import NDArray

def best_heads(arcs: NDArray[np.float32], token_start: NDArray[np.int64]) -> NDArray[np.int32]: ...
