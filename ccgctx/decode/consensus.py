"""The tree with the most expected correct heads, under the PCFG times the tree factors."""

from ccgctx.chart.batch import Batch
from ccgctx.chart.factors import node_log_weights
from ccgctx.chart.inside import Beam, ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights
from ccgctx.decode import _consensus
from ccgctx.model.trained import Model


class ConsensusSearch:
    def __init__(self, model: Model, weights: Weights) -> None:
        self._model = model
        beam = Beam(model.merits, model.settings.parse_beam)
        self._grammar = ChartGrammar(model.tables, weights, beam=beam)

    def __call__(self, batch: Batch) -> Trees:
        settings, tables = self._model.settings, self._model.tables
        # Every sentence gets the same seed, so its parse depends on nothing but its words.
        samples, _ = self._grammar.draw(batch, samples=settings.parse_samples, spread=True)
        consensus = _consensus.Consensus(
            tables.productions,
            tables.first_terminal,
            settings.supertag_worth,
            settings.root_worth,
            settings.likelihood_worth,
        )
        terms = node_log_weights(self._model.factors, samples, batch)
        return Trees(
            tables, *consensus.choose(samples.nodes, samples.start, samples.samples, terms)
        )
