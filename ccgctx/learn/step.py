"""One Metropolis-Hastings step for a shard's trees. It changes nothing that it is given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import mh
from ccgctx._util.sparse import Rows, locate
from ccgctx.chart.batch import Batch
from ccgctx.chart.counts import Counts
from ccgctx.chart.factors import TreeFactor, node_log_weights
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.learn import _subtrees
from ccgctx.text.vocabulary import Text


class Step(NamedTuple):
    trees: Trees
    counts: Counts
    posteriors: Rows
    """For each token, the share of the chain's states in which it had each supertag."""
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
    offered = current.beside(samples.choose(np.tile(np.arange(proposals), (len(batch), 1))))
    log_weights = weigh(offered)
    chains = mh.run_chains(log_weights[:, 0], log_weights[:, 1:], rng)
    states = np.where(chains.states == mh.START, 0, 1 + chains.states)
    visited, trees = [offered.choose(states)], offered.choose(states[:, -1])
    log_weight = log_weights[np.arange(len(batch)), states[:, -1]]

    for sample in range(proposals, proposals + local_moves):
        grafted = _grafted(trees, samples.choose(np.full(len(batch), sample)), rng)
        new_weight = weigh(grafted)
        accepted = mh.run_chains(log_weight, new_weight, rng).accepted[:, 0]
        trees = trees.beside(grafted).choose(accepted.astype(np.intp))
        log_weight = np.where(accepted, new_weight[:, 0], log_weight)
        visited.append(trees)

    tokens = np.concatenate([_tokens(each, batch.text) for each in visited])
    supertags = np.concatenate([each.supertags() for each in visited])
    posteriors = Rows.count_pairs(tokens, supertags, len(batch.text.token_word)).normalised()
    acceptance = chains.accepted.mean(axis=1)
    return Step(
        trees, Counts.of(trees), posteriors, log_totals, acceptance, _differ(current, trees)
    )


def with_missing_trees(
    current: Trees, batch: Batch, grammar: ChartGrammar, rng: np.random.Generator
) -> Trees:
    """`current`, with a tree from the chart for each sentence that lacks one and can have one."""
    found, _ = grammar.draw(batch, _seeds(batch, rng), chosen=np.flatnonzero(~current.parsed))
    return current.beside(found).choose(np.where(current.parsed, 0, 1))


def supertag_rows(trees: Trees, text: Text) -> Rows:
    """For each token, a 1 at its supertag if its sentence has a tree."""
    return Rows.count_pairs(_tokens(trees, text), trees.supertags(), len(text.token_word))


def _tokens(trees: Trees, text: Text) -> NDArray[np.int64]:
    """The tokens that `trees.supertags()` belong to."""
    return locate(text.token_start, np.flatnonzero(trees.sizes) // trees.samples)[1]


def _grafted(trees: Trees, donors: Trees, rng: np.random.Generator) -> Trees:
    tables, seed = trees.tables, int(rng.integers(2**63))
    return Trees(
        tables,
        *_subtrees.graft(trees.nodes, trees.start, donors.nodes, donors.start, tables.parent, seed),
    )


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
