"""One Metropolis-Hastings step for a shard's trees. It changes nothing that it is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import mh
from ccgctx.chart.batch import Batch
from ccgctx.chart.counts import Counts
from ccgctx.chart.factors import TreeFactor, node_log_weights
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees


class Step(NamedTuple):
    trees: Trees
    counts: Counts
    log_totals: NDArray[np.float64]
    """Each sentence's log probability under the PCFG."""
    acceptance: NDArray[np.float64]
    """The share of each sentence's proposals that were accepted."""
    changed: NDArray[np.bool_]


def step(
    current: Trees,
    batch: Batch,
    grammar: ChartGrammar,
    factors: Sequence[TreeFactor],
    proposals: int,
    rng: np.random.Generator,
) -> Step:
    """Move each existing tree towards the PCFG times the factors.

    The PCFG proposes, so it cancels out of the acceptance ratio and the factors alone remain.
    """
    chosen = np.flatnonzero(current.parsed)
    proposed, log_totals = grammar.draw(batch, _seeds(batch, rng), proposals, chosen)
    offered = current.beside(proposed)
    log_weights = offered.sums(node_log_weights(factors, offered, batch))
    chains = mh.run_chains(log_weights[:, 0], log_weights[:, 1:], rng)
    trees = offered.choose(np.where(chains.final == mh.START, 0, 1 + chains.final))
    acceptance = chains.accepted.mean(axis=1)
    return Step(trees, Counts.of(trees), log_totals, acceptance, _differ(current, trees))


def with_missing_trees(
    current: Trees, batch: Batch, grammar: ChartGrammar, rng: np.random.Generator
) -> Trees:
    """`current`, with a tree from the chart for each sentence that lacks one and can have one."""
    found, _ = grammar.draw(batch, _seeds(batch, rng), chosen=np.flatnonzero(~current.parsed))
    return current.beside(found).choose(np.where(current.parsed, 0, 1))


def _seeds(batch: Batch, rng: np.random.Generator) -> NDArray[np.uint64]:
    return rng.integers(2**64, size=len(batch), dtype=np.uint64)


def _differ(first: Trees, second: Trees) -> NDArray[np.bool_]:
    differ: NDArray[np.bool_] = first.sizes != second.sizes
    same_size = np.flatnonzero(~differ)
    first, second = first.take(same_size), second.take(same_size)
    # Productions in pre-order determine the spans too.
    mismatches = (first.nodes["production"] != second.nodes["production"]).astype(np.float32)
    differ[same_size] = first.sums(mismatches)[:, 0] > 0
    return differ
