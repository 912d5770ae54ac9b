"""From a batch of sentences to their analyses: search, then fallbacks, then runners-up."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from ccgctx._util.errors import InputError
from ccgctx.chart.batch import Batch, Brackets
from ccgctx.chart.trees import Trees, decode
from ccgctx.chart.weights import Weights
from ccgctx.decode.backoff import Backoff
from ccgctx.decode.corrections import corrected, report_unmet
from ccgctx.decode.nbest import KBest
from ccgctx.decode.scores import log_weights
from ccgctx.decode.stages import stages, unifying, with_roots
from ccgctx.decode.viterbi import ViterbiSearch
from ccgctx.grammar.category import Category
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
            if not unifying(model.tables.categories, [root]).any():
                raise InputError(f"the model's grammar cannot derive the root {root}")
        if roots:
            # The user may ask for a root that the model would never choose.
            root_weights = model.weights.root
            rarest = root_weights[np.isfinite(root_weights)].min(initial=0)
            possible = Weights(model.weights.productions, np.maximum(root_weights, rarest))
            self._weights = with_roots(possible, unifying(model.tables.categories, roots))
        self._stages = stages(model, self._weights, bool(roots))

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
        for best, *_ in ranked:
            report_unmet(best)
        if self.model.ud:
            from ccgctx.decode.ud import with_ud_trees

            annotated = with_ud_trees(self.model.ud, [ranked[index] for index in order], batch)
            ranked = [annotated[place] for place in np.argsort(order).tolist()]
        return ranked

    def batch(self, sentences: Sequence[Sentence]) -> Batch:
        spelling = self.model.vocabulary.dictionary.spelling
        text = Text.of([sentence.words for sentence in sentences], spelling)
        brackets = Brackets.of([sentence.spans for sentence in sentences])
        vectors = np.empty((len(text.token_word), 0), dtype=np.int8)
        if self.model.pretrained:
            vectors = self.model.pretrained.vectors([sentence.words for sentence in sentences])
        batch = Batch(text, self.model.words.weigh(text, vectors), brackets, vectors)
        return corrected(batch, sentences, self.model.vocabulary.tags)

    def samples(self, batch: Batch, count: int) -> tuple[Trees, Batch] | None:
        """Of a lone sentence, unpruned, from the stage that parses it; and that stage's batch."""
        for stage in self._stages:
            if len(stage.admitted(batch, np.array([True]))):
                part = stage.narrowed(batch)
                trees, _ = stage.exact_grammar.draw(part, samples=count)
                if trees.parsed[0]:
                    return trees, part
        return None

    @cached_property
    def viterbi(self) -> ViterbiSearch:
        return ViterbiSearch(self.model, self._weights)

    @cached_property
    def unflagged_viterbi(self) -> ViterbiSearch:
        """Among the derivations that would not be flagged as incomplete."""
        allowed = np.array([not seeks_right(root) for root in self.model.tables.categories])
        return ViterbiSearch(self.model, with_roots(self._weights, allowed))

    @cached_property
    def _backoff(self) -> Backoff:
        return Backoff(self.model, self._weights)

    def _best(self, batch: Batch, sentences: Sequence[Sentence]) -> dict[int, Analysis]:
        """By each sentence's place in the batch."""
        found: dict[int, Analysis] = {}
        is_waiting = np.ones(len(batch), dtype=np.bool_)
        for stage in self._stages:
            if not len(places := stage.admitted(batch, is_waiting)):
                continue
            part = stage.narrowed(batch if len(places) == len(batch) else batch.take(places))
            trees = stage.search(part)
            is_waiting[places[trees.parsed]] = False
            own = [sentences[place] for place in places.tolist()]
            analyses = self._analyses(trees, part, own)
            found.update(zip(places[trees.parsed].tolist(), analyses, strict=True))
        if failed := np.flatnonzero(is_waiting).tolist():
            fallbacks = self._backoff(
                batch.take(np.array(failed)), [sentences[at] for at in failed]
            )
            for place, (tree, score, fallback) in zip(failed, fallbacks, strict=True):
                found[place] = self._analysis(tree, sentences[place], score, fallback)
        return found

    def _analyses(
        self, trees: Trees, batch: Batch, sentences: Sequence[Sentence]
    ) -> Iterator[Analysis]:
        """Of the sentences that have a tree."""
        derivations, rebracketed = {}, {}
        for place in np.flatnonzero(trees.parsed).tolist():
            sentence = sentences[place]
            tree = derivations[place] = decode(
                trees.tables, trees.productions(place), sentence.words
            )
            # The user's brackets may ask for a composition that is otherwise needless.
            if self.model.settings.decoder == "consensus" and not sentence.spans:
                derivations[place] = normal_form(tree, trees.tables)
                if derivations[place] is not tree:
                    rebracketed[place] = derivations[place]
        scores = self._scores(trees.with_derivations(rebracketed), batch)
        for place, tree in derivations.items():
            yield self._analysis(tree, sentences[place], scores[place])

    def _runners_up(self, best: Analysis, batch: Batch, count: int) -> list[Analysis]:
        """The PCFG's likeliest analyses other than `best`, ranked by the whole model."""
        tables, words = self.model.tables, best.sentence.words
        search = KBest(tables, self.viterbi.grammar.descent(batch), 0, len(words))
        taken = best.derivation.columns()
        derivations = (decode(tables, productions, words) for productions in search)
        found = list(islice((tree for tree in derivations if tree.columns() != taken), count))
        if not found:
            return []
        scores = self._scores(replace(Trees.encode(tables, found), samples=len(found)), batch)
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
        meanings, hints = self.model.meanings(tree), self.model.hints
        return Analysis(tree, sentence, score, fallback, rank, unlisted, meanings, hints)

    def _look_up(self, word: str) -> Collection[Category]:
        dictionary = self.model.vocabulary.dictionary
        spelling = dictionary.match(word)
        return () if spelling is None else dictionary[spelling]
