"""Many Dirichlet distributions of different sizes, side by side in one array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccgctx._util._gamma import draw_gammas

_LEAST_DRAW = 1e-36  # the kernel gives no less than a tenth of this


@dataclass(frozen=True)
class Dirichlets:
    """Each outcome's distribution and log pseudo-count.

    `leftover` is each distribution's pseudo-count for outcomes that no tree can hold. They are
    lumped into one, which leaves the joint distribution of the others exactly as it was.
    """

    group: NDArray[np.intp]
    log_pseudo_counts: NDArray[np.float64]
    leftover: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        group: NDArray[np.intp],
        log_mean: NDArray[np.float64],
        concentration: NDArray[np.float64],
    ) -> "Dirichlets":
        """From each distribution's concentration and a mean that may sum to less than 1."""
        covered = np.bincount(group, np.exp(log_mean), len(concentration))
        leftover = concentration * np.maximum(1 - covered, 0)
        return cls(group, log_mean + np.log(concentration)[group], leftover)

    @cached_property
    def _pseudo_counts(self) -> NDArray[np.float64]:
        return np.exp(self.log_pseudo_counts)

    def log_mean(self, counts: NDArray[np.float64] | float = 0.0) -> NDArray[np.float64]:
        with np.errstate(divide="ignore"):
            log_weights = np.logaddexp(self.log_pseudo_counts, np.log(counts))
        return log_weights - self._log_totals(self._pseudo_counts + counts, self.leftover)

    def log_draw(
        self, counts: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """A draw from each posterior. Outcomes too light for a float come out as -inf."""
        draws = np.concatenate([self._pseudo_counts + counts, self.leftover], dtype=np.float32)
        draw_gammas(int(rng.integers(2**63)), draws)
        weights, leftover = draws[: len(counts)], draws[len(counts) :]
        log_weights = np.where(weights > _LEAST_DRAW, np.log(weights), -np.inf)
        return log_weights - self._log_totals(weights, leftover)

    def _log_totals(
        self, weights: NDArray[np.floating], leftover: NDArray[np.floating]
    ) -> NDArray[np.float64]:
        """Of each outcome's distribution."""
        totals = np.bincount(self.group, weights, len(leftover)) + leftover
        # Without the floor, a distribution whose every weight underflowed would give NaN.
        return np.log(np.maximum(totals, np.finfo(np.float64).tiny)).take(self.group)
