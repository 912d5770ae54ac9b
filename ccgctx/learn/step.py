"""One Metropolis-Hastings step for a shard's trees. It changes nothing that it is given."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import mh
from ccgctx._util.sparse import Rows
from ccgctx.chart.batch import Batch
from ccgctx.chart.counts import Counts
from ccgctx.chart.factors import TreeFactor, node_log_weights
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.learn import _subtrees


class Step(NamedTuple):
    trees: Trees
    counts: Counts
    visited: Sequence[NDArray[np.int32]]
    """Each token's supertag in each state of its chain; the last are those of `trees`."""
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
    local_moves: int,
    rng: np.random.Generator,
) -> Step:
    """Move each existing tree towards the PCFG times the factors: offer it `proposals` whole trees,
    and then `local_moves` subtrees.

    The PCFG proposes, so it cancels out of the acceptance ratio and the factors alone remain.
    """

    def weigh(trees: Trees) -> NDArray[np.float64]:
        return trees.sums(node_log_weights(factors, trees, batch))

    chosen = np.flatnonzero(current.parsed)
    samples, log_totals = grammar.draw(batch, _seeds(batch, rng), proposals + local_moves, chosen)
    offered = samples.first(proposals)
    chains = mh.run_chains(weigh(current)[:, 0], weigh(offered), rng)
    states = [current.replaced(offered, state) for state in chains.states.T]
    if local_moves:
        donors = (
            samples.choose(np.full(len(batch), at)) for at in range(proposals, samples.samples)
        )
        states += _after_grafts(states[-1], donors, weigh, rng)
    trees, acceptance = states[-1], chains.accepted.mean(axis=1)
    visited = [state.token_supertags(batch.text.token_start) for state in states]
    return Step(trees, Counts.of(trees), visited, log_totals, acceptance, trees.differ(current))


def _after_grafts(
    trees: Trees,
    donors: Iterator[Trees],
    weigh: Callable[[Trees], NDArray[np.float64]],
    rng: np.random.Generator,
) -> Iterator[Trees]:
    """The chains' states as each donor in turn offers a subtree."""
    tables, log_weight = trees.tables, weigh(trees)[:, 0]
    for donor in donors:
        arrays = trees.nodes, trees.start, donor.nodes, donor.start, tables.parent
        grafted = Trees(tables, *_subtrees.graft(*arrays, int(rng.integers(2**63))))
        new_weight = weigh(grafted)
        chains = mh.run_chains(log_weight, new_weight, rng)
        trees = trees.replaced(grafted, chains.final)
        log_weight = np.where(chains.accepted[:, 0], new_weight[:, 0], log_weight)
        yield trees


def with_missing_trees(
    current: Trees, batch: Batch, grammar: ChartGrammar, rng: np.random.Generator
) -> Trees:
    """`current`, with a tree from the chart for each sentence that lacks one and can have one."""
    found, _ = grammar.draw(batch, _seeds(batch, rng), chosen=np.flatnonzero(~current.parsed))
    return current.replaced(found, np.where(current.parsed, -1, 0))


def supertag_shares(visited: Sequence[NDArray[np.int32]]) -> Rows:
    """For each token, the share of these states in which it had each supertag."""
    tokens = len(visited[0])
    numbers = np.arange(tokens, dtype=np.int32).repeat(len(visited))
    return Rows.count_pairs(numbers, np.column_stack(visited).ravel(), tokens).normalised()


def _seeds(batch: Batch, rng: np.random.Generator) -> NDArray[np.uint64]:
    return rng.integers(2**64, size=len(batch), dtype=np.uint64)
