import numpy as np
from numpy.typing import NDArray

from ccgctx._inside import Chart, Sentences
from ccgctx.grammar._weighted import Grammar

class Descent:
    def __init__(self, chart: Chart, grammar: Grammar, sentences: Sentences) -> None: ...
    def draw(
        self,
        seeds: NDArray[np.uint64],
        nodes: NDArray[np.void],
        sizes: NDArray[np.int64],
        spread: bool,
    ) -> NDArray[np.float64]: ...
    def open(self, sentence: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
    def list_edges(
        self, category: int, start: int, end: int
    ) -> list[tuple[int, int, int, int, float]]: ...
