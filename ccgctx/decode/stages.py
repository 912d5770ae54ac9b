"""The searches that a sentence goes through, in turn, until one finds a derivation."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart.batch import Batch
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights
from ccgctx.decode.consensus import ConsensusSearch
from ccgctx.decode.listed import all_listed, ambiguity, coverage, listed_only
from ccgctx.decode.viterbi import ViterbiSearch
from ccgctx.grammar.category import Category, parse_category, unifies
from ccgctx.grammar.roots import COMPLETE, root_kind
from ccgctx.model.trained import Model

Search = Callable[[Batch], Trees]


class Stage:
    """With `listed_only`, it keeps listed words to their entries."""

    def __init__(
        self,
        model: Model,
        kind: Callable[[Model, Weights], Search],
        weights: Weights,
        listed_only: bool = False,
    ) -> None:
        self._model, self._kind, self._weights, self.listed_only = model, kind, weights, listed_only

    @cached_property
    def search(self) -> Search:
        return self._kind(self._model, self._weights)

    @cached_property
    def exact_grammar(self) -> ChartGrammar:
        """For sampling with no pruning."""
        return ChartGrammar(self._model.tables, self._weights)

    def admitted(self, batch: Batch, waiting: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The places of the `waiting` sentences that this stage is for."""
        if self._takes_unknown_words:
            return np.flatnonzero(waiting)
        return np.flatnonzero(waiting & all_listed(batch.text, self._model.vocabulary))

    @cached_property
    def _takes_unknown_words(self) -> bool:
        least = self._model.settings.listed_first_coverage
        return not self.listed_only or coverage(self._model.vocabulary) >= least

    def narrowed(self, batch: Batch) -> Batch:
        """With only the supertags that this stage allows."""
        return listed_only(batch, self._model.vocabulary) if self.listed_only else batch


def stages(model: Model, weights: Weights, has_roots: bool) -> list[Stage]:
    """`has_roots` says that `weights` allow only the roots that the user asked for."""
    settings, categories = model.settings, model.tables.categories
    kind = ConsensusSearch if settings.decoder == "consensus" else ViterbiSearch
    found = []
    if ambiguity(model.vocabulary) <= settings.listed_first_ambiguity:
        is_complete = [has_roots or root_kind(category) in COMPLETE for category in categories]
        complete = with_roots(weights, np.array(is_complete))
        # The sampler's beam may lose a derivation with rare rules, which Viterbi never does.
        searches = dict.fromkeys([kind, ViterbiSearch])
        found += [Stage(model, search, complete, listed_only=True) for search in searches]
    if settings.preferred_roots and not has_roots:
        preferred = unifying(categories, [*map(parse_category, settings.preferred_roots)])
        found.append(Stage(model, kind, with_roots(weights, preferred)))
    return [*found, Stage(model, kind, weights)]


def unifying(categories: Sequence[Category], wanted: Sequence[Category]) -> NDArray[np.bool_]:
    return np.array([any(unifies(each, root) for root in wanted) for each in categories])


def with_roots(weights: Weights, allowed: NDArray[np.bool_]) -> Weights:
    return Weights(weights.productions, np.where(allowed, weights.root, -np.inf))
