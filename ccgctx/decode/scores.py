"""The score of a parse: the natural log of its weight."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ccgctx.chart.batch import Batch
from ccgctx.chart.factors import TreeFactor, node_log_weights
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights


def log_weights(
    trees: Trees, batch: Batch, weights: Weights, factors: Sequence[TreeFactor]
) -> list[float]:
    """Of each tree of each sentence of the batch; -inf where there is none."""
    terms = weights.productions[trees.nodes["production"]] + node_log_weights(factors, trees, batch)
    if trees.samples > 1:
        batch = batch.take(np.repeat(np.arange(len(batch)), trees.samples))
        trees = replace(trees, samples=1)
    rows, token_row = batch.words
    entries = rows.find(token_row, trees.token_supertags(batch.text.token_start))
    with np.errstate(divide="ignore"):
        words = np.log(rows.value[entries], dtype=np.float64)
    scores = trees.sums(terms)[:, 0] + np.add.reduceat(words, batch.text.token_start[:-1])
    scores[trees.parsed] += weights.root[trees.roots]
    return list(scores.tolist())
