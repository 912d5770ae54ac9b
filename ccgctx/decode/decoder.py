"""From a batch of sentences to their analyses: search, then fallbacks, then runners-up."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx.chart.batch import Batch, Brackets
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import Trees, decode
from ccgctx.chart.weights import Weights
from ccgctx.decode.backoff import Backoff
from ccgctx.decode.consensus import ConsensusSearch
from ccgctx.decode.nbest import KBest
from ccgctx.decode.scores import log_weights
from ccgctx.decode.viterbi import ViterbiSearch
from ccgctx.grammar.category import Category, parse_category, unifies
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.normal_form import normal_form
from ccgctx.grammar.roots import seeks_right
from ccgctx.model.trained import Model
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Fallback, Sentence
from ccgctx.text.vocabulary import Text


class Decoder:
    """With `roots`, a derivation must have one of them. Safe to call from several threads."""

    def __init__(self, model: Model, roots: Sequence[Category] = ()) -> None:
        self.model, self._roots, self._weights = model, roots, model.weights
        self._entry = lru_cache(maxsize=65_536)(self._look_up)
        for root in roots:
            if not self._unifying([root]).any():
                raise InputError(f"the model's grammar cannot derive the root {root}")
        if roots:
            # The user may ask for a root that the model would never choose.
            root_weights = model.weights.root
            rarest = root_weights[np.isfinite(root_weights)].min(initial=0)
            asked = np.where(self._unifying(roots), np.maximum(root_weights, rarest), -np.inf)
            self._weights = Weights(model.weights.productions, asked)

    def __call__(self, sentences: Sequence[Sentence], count: int) -> list[list[Analysis]]:
        """Up to `count` distinct analyses of each sentence, and at least one."""
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].words))
        ordered = [sentences[index] for index in order]
        batch = self.batch(ordered)
        ranked: list[list[Analysis]] = [[] for _ in sentences]
        for place, best in self._best(batch, ordered).items():
            ranked[order[place]].append(best)
            if count > 1 and best.fallback in (None, "incomplete"):
                alone = batch.take(np.array([place]))
                ranked[order[place]] += self._runners_up(best, alone, count - 1)
        return ranked

    def batch(self, sentences: Sequence[Sentence]) -> Batch:
        spelling = self.model.vocabulary.dictionary.spelling
        text = Text.of([sentence.words for sentence in sentences], spelling)
        brackets = Brackets.of([sentence.spans for sentence in sentences])
        return Batch(text, self.model.words.weigh(text), brackets)

    @cached_property
    def viterbi(self) -> ViterbiSearch:
        return ViterbiSearch(self.model, self._weights)

    @cached_property
    def exact_grammar(self) -> ChartGrammar:
        """For sampling with no pruning."""
        return ChartGrammar(self.model.tables, self._weights)

    @cached_property
    def _backoff(self) -> Backoff:
        return Backoff(self.model, self._weights)

    @cached_property
    def _searches(self) -> list[Callable[[Batch], Trees]]:
        """Each is tried on the sentences that those before it found no tree for."""
        settings = self.model.settings
        search = ConsensusSearch if settings.decoder == "consensus" else ViterbiSearch
        stages = [self._weights]
        if settings.preferred_roots and not self._roots:
            preferred = self._unifying([*map(parse_category, settings.preferred_roots)])
            root = np.where(preferred, self._weights.root, -np.inf)
            stages.insert(0, Weights(self._weights.productions, root))
        return [search(self.model, weights) for weights in stages]

    def _unifying(self, wanted: Sequence[Category]) -> NDArray[np.bool_]:
        categories = self.model.tables.categories
        return np.array([any(unifies(each, root) for root in wanted) for each in categories])

    def _best(self, batch: Batch, sentences: Sequence[Sentence]) -> dict[int, Analysis]:
        """By each sentence's place in the batch."""
        found: dict[int, Analysis] = {}
        waiting = np.arange(len(batch))
        for search in self._searches:
            trees = search(batch.take(waiting))
            parsed, waiting = waiting[trees.parsed], waiting[~trees.parsed]
            trees = trees.take(np.flatnonzero(trees.parsed))
            scores = self._scores(trees, batch.take(parsed))
            for index, place in enumerate(parsed.tolist()):
                tree = decode(trees.tables, trees.productions(index), sentences[place].words)
                # The user's brackets may ask for a composition that is otherwise needless.
                if self.model.settings.decoder == "consensus" and not sentences[place].spans:
                    tree, chosen = normal_form(tree, trees.tables), tree
                    if tree is not chosen:
                        encoded = Trees.encode(trees.tables, [tree])
                        [scores[index]] = self._scores(encoded, batch.take(np.array([place])))
                found[place] = self._analysis(tree, sentences[place], scores[index])
            if not len(waiting):
                return found
        failed = [sentences[place] for place in waiting.tolist()]
        fallbacks = self._backoff(batch.take(waiting), failed)
        for place, (tree, score, fallback) in zip(waiting.tolist(), fallbacks, strict=True):
            found[place] = self._analysis(tree, sentences[place], score, fallback)
        return found

    def _runners_up(self, best: Analysis, batch: Batch, count: int) -> list[Analysis]:
        """The PCFG's likeliest analyses other than `best`, ranked by the whole model."""
        tables, words = self.model.tables, best.sentence.words
        search = KBest(tables, self.viterbi.grammar.descent(batch), 0, len(words))
        taken = best.derivation.columns()
        derivations = (decode(tables, productions, words) for productions in search)
        found = list(islice((tree for tree in derivations if tree.columns() != taken), count))
        repeated = batch.take(np.zeros(len(found), dtype=np.intp))
        scores = self._scores(Trees.encode(tables, found), repeated)
        ranked = sorted(zip(found, scores, strict=True), key=lambda scored: -scored[1])
        return [
            self._analysis(tree, best.sentence, score, rank=rank)
            for rank, (tree, score) in enumerate(ranked, 2)
        ]

    def _scores(self, trees: Trees, batch: Batch) -> list[float]:
        return log_weights(trees, batch, self._weights, self.model.factors) if len(batch) else []

    def _analysis(
        self,
        tree: Derivation,
        sentence: Sentence,
        score: float,
        fallback: Fallback | None = None,
        rank: int = 1,
    ) -> Analysis:
        if not fallback and not self._roots and seeks_right(tree.category):
            fallback = "incomplete"
        entries = map(self._entry, sentence.words)
        unlisted = [
            position
            for position, (tag, entry) in enumerate(zip(tree.supertags(), entries, strict=True), 1)
            if entry and tag not in entry
        ]
        return Analysis(tree, sentence, score, fallback, rank, unlisted, self.model.meanings(tree))

    def _look_up(self, word: str) -> Collection[Category]:
        dictionary = self.model.vocabulary.dictionary
        spelling = dictionary.find(word)
        return () if spelling is None else dictionary[spelling]
