"""Many Dirichlet distributions of different sizes, side by side in one array."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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

    def log_mean(self, counts: NDArray[np.float64] | float = 0.0) -> NDArray[np.float64]:
        with np.errstate(divide="ignore"):
            log_weights = np.logaddexp(self.log_pseudo_counts, np.log(counts))
        return self._normalised(log_weights, self.leftover)

    def log_draw(
        self, counts: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """A draw from each posterior. Outcomes too light for a float come out as -inf."""
        with np.errstate(divide="ignore"):
            log_weights = np.log(rng.standard_gamma(np.exp(self.log_pseudo_counts) + counts))
        return self._normalised(log_weights, rng.standard_gamma(self.leftover))

    def _normalised(
        self, log_weights: NDArray[np.float64], leftover: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        totals = np.bincount(self.group, np.exp(log_weights), len(leftover)) + leftover
        # Without the floor, a distribution whose every draw underflowed would give NaN.
        log_totals = np.log(np.maximum(totals, np.finfo(np.float64).tiny))
        normalised: NDArray[np.float64] = log_weights - log_totals[self.group]
        return normalised
