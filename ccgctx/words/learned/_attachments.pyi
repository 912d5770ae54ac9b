import numpy as np
from numpy.typing import NDArray

from ccgctx.words.learned._network import Layers

FIRST_DISTANCE_OUTPUT: int

def add_arc_scores(
    outputs: NDArray[np.float32],
    token_start: NDArray[np.int64],
    distance_class: NDArray[np.int32],
    scores: NDArray[np.float32],
) -> None: ...
def weigh_nodes(
    nodes: NDArray[np.void],
    start: NDArray[np.int64],
    samples: int,
    token_start: NDArray[np.int64],
    arcs: NDArray[np.float32],
) -> NDArray[np.float32]: ...
def learn_heads(
    layers: Layers,
    order: NDArray[np.int64],
    token_start: NDArray[np.int64],
    heads: NDArray[np.int32],
    distance_class: NDArray[np.int32],
) -> None: ...
