"""A pair of small classifiers whose logits are averaged, so that two threads can train them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import _inside
from ccgctx._util.archive import require
from ccgctx._util.sparse import Integers, Rows
from ccgctx.words.learned import _network
from ccgctx.words.protocol import Map

MEMBERS = 2
_INITIAL_SPREAD = 0.05


class Examples(NamedTuple):
    """See `ccgctx.words.learned._network.Pass`."""

    features: Rows
    windows: NDArray[np.int32]
    targets: Rows
    exposure: NDArray[np.float32]


class Schedule(NamedTuple):
    rate: float
    input_dropout: float
    hidden_dropout: float


@dataclass(frozen=True)
class Network:
    first: NDArray[np.float32]
    second: NDArray[np.float32]

    @classmethod
    def random(
        cls,
        places: int,
        features: int,
        units: int,
        prior: NDArray[np.float64],
        rng: np.random.Generator,
    ) -> Network:
        """Untrained, it predicts about `prior` for every example."""
        first = np.zeros((MEMBERS, places, features, units + _network.PADDING), dtype=np.float32)
        second = np.zeros((MEMBERS, units + 2, _padded(len(prior))), dtype=np.float32)
        for weights in (first[..., :units], second[:, :units, : len(prior)]):
            weights[:] = _INITIAL_SPREAD * rng.standard_normal(weights.shape, dtype=np.float32)
        second[:, units] = -100  # the classes that only fill the last vector never win
        second[:, units, : len(prior)] = np.log(prior)
        return cls(first, second)

    def check(self, places: int, features: int, classes: int) -> None:
        """Raise `ValueError` unless the weights have the shapes that the kernel will assume."""
        members, units = max(len(self.first), 1), _padded(self.second.shape[1] - 2)
        require(
            self.first, np.float32, (members, places, features, units + _network.PADDING), -1e9, 1e9
        )
        require(self.second, np.float32, (members, units + 2, _padded(classes)), -1e9, 1e9)

    def logits(self, features: Rows, windows: NDArray[np.int32]) -> NDArray[np.float32]:
        """Shape (examples, classes or a few more)."""
        logits = np.zeros((len(windows), self.second.shape[2]), dtype=np.float32)
        for first, second in zip(self.first, self.second, strict=True):
            _network.Pass(first, second, features, windows).add_logits(logits)
        logits /= len(self.first)
        return logits

    def trained(
        self,
        examples: Examples,
        chosen: Integers,
        steps: int,
        schedule: Schedule,
        rng: np.random.Generator,
        run: Map,
    ) -> Network:
        """A copy after each member has seen `steps` of the `chosen` examples, in random order."""
        network = Network(_aligned_copy(self.first), _aligned_copy(self.second))
        streams = rng.spawn(MEMBERS)

        def train(member: int) -> None:
            stream = streams[member]
            rounds = [stream.permutation(chosen) for _ in range(-(-steps // len(chosen)))]
            order = np.concatenate(rounds, dtype=np.int64)[:steps]
            kernel = _network.Pass(network.first[member], network.second[member], *examples[:2])
            kernel.fit(order, *examples[2:], *schedule, int(stream.integers(2**63)))

        if len(chosen):
            list(run(train, range(MEMBERS)))
        return network


def _aligned_copy(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    copy = _inside.aligned_zeros(weights.size).reshape(weights.shape)
    copy[:] = weights
    return copy


def _padded(size: int) -> int:
    return -(-size // _network.PADDING) * _network.PADDING
