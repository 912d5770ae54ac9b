import numpy as np
from numpy.typing import NDArray

def gather(
    nodes: NDArray[np.void],
    start: NDArray[np.int64],
    other_nodes: NDArray[np.void],
    other_start: NDArray[np.int64],
    trees: NDArray[np.int64],
) -> tuple[NDArray[np.void], NDArray[np.int64]]: ...
def differ(
    nodes: NDArray[np.void],
    start: NDArray[np.int64],
    other_nodes: NDArray[np.void],
    other_start: NDArray[np.int64],
) -> NDArray[np.bool_]: ...
def sums(values: NDArray[np.floating], start: NDArray[np.int64]) -> NDArray[np.float64]: ...
def token_supertags(
    nodes: NDArray[np.void],
    start: NDArray[np.int64],
    token_start: NDArray[np.int64],
    first_terminal: int,
) -> NDArray[np.int32]: ...
