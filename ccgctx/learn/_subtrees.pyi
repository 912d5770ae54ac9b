import numpy as np
from numpy.typing import NDArray

def graft(
    own: NDArray[np.void],
    own_start: NDArray[np.int64],
    donor: NDArray[np.void],
    donor_start: NDArray[np.int64],
    parent: NDArray[np.int32],
    seed: int,
) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
