"""The PCFG's likeliest tree, as in the paper."""

from ccgctx.chart.batch import Batch
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights
from ccgctx.model.trained import Model


class ViterbiSearch:
    def __init__(self, model: Model, weights: Weights) -> None:
        self.grammar = ChartGrammar(model.tables, weights, viterbi=True)

    def __call__(self, batch: Batch) -> Trees:
        return self.grammar.draw(batch)[0]
