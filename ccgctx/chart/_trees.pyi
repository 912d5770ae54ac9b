import numpy as np
from numpy.typing import NDArray

def score_contexts(
    trees: NDArray[np.void],
    slots: NDArray[np.int64],
    parent: NDArray[np.int32],
    first_terminal: int,
    log_weights: NDArray[np.float32],
) -> NDArray[np.float64]: ...
def score_rules(
    trees: NDArray[np.void],
    slots: NDArray[np.int64],
    token_start: NDArray[np.int64],
    first_terminal: int,
    log_weights: NDArray[np.float64],
    supertags: NDArray[np.int32],
) -> NDArray[np.float64]: ...
def count(
    trees: NDArray[np.void],
    slots: NDArray[np.int64],
    token_start: NDArray[np.int64],
    parent: NDArray[np.int32],
    first_terminal: int,
    productions: NDArray[np.float64],
    roots: NDArray[np.float64],
    contexts: NDArray[np.float32],
    supertags: NDArray[np.int32],
) -> None: ...
def adopt(
    current: NDArray[np.void],
    proposals: NDArray[np.void],
    slots: NDArray[np.int64],
    chosen: NDArray[np.intp],
) -> NDArray[np.bool_]: ...
