import numpy as np
from numpy.typing import NDArray

def draw_gammas(key: int, shapes: NDArray[np.float32]) -> None: ...
