"""Parsing a batch of sentences with a model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util import _sparse
from ccgctx._util.sparse import Rows
from ccgctx.chart import _trees
from ccgctx.chart.inside import Beam, ChartGrammar
from ccgctx.chart.trees import DerivationBuilder, Trees
from ccgctx.chart.weights import Weights, WordWeights
from ccgctx.decode import _consensus
from ccgctx.decode.backoff import LAST_RESORT, Backoff
from ccgctx.decode.kbest import KBest
from ccgctx.grammar.category import NP, Category, parse_category, unifies
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import Tables
from ccgctx.model import Model
from ccgctx.text.analysis import Fallback
from ccgctx.text.vocabulary import Text, words_as_punctuation

PREFERRED_ROOTS = (parse_category("S[dcl]"), NP)
# Training can afford a sentence that its beam loses; a parser is judged on each.
_PARSE_BEAM = 0.1


class Parse(NamedTuple):
    derivation: Derivation
    score: float
    fallback: Fallback | None = None


class Decoder:
    """Safe to call from several threads at once."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._build = DerivationBuilder(model.tables)
        root = model.weights.root
        if not model.settings.parse_samples:
            preferred = [
                any(unifies(category, wanted) for wanted in PREFERRED_ROOTS)
                for category in model.tables.categories
            ]
            root = np.where(preferred, root, root + LAST_RESORT / 1_000)
        self._ranking = Weights(model.weights.productions, root)

    def __call__(self, sentences: Sequence[Sequence[str]], count: int) -> list[list[Parse]]:
        """Up to `count` distinct parses of each sentence, and at least one."""
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        ordered = [sentences[index] for index in order]
        text = Text.of(ordered, self._model.vocabulary.dictionary.spelling)
        words = self._model.words.weigh(text)
        trees = self._best_trees(text.token_start, words)
        scores = self._scores(trees, text.token_start, words)
        failed = np.flatnonzero(~trees.parsed)
        fallbacks = iter(self._back_off(ordered, text, words, failed))
        parses: list[list[Parse]] = [[] for _ in sentences]
        for place, (index, tokens) in enumerate(zip(order, ordered, strict=True)):
            if productions := trees.productions(place):
                best = Parse(self._build(productions, tokens), scores[place])
            else:
                best = next(fallbacks)
            parses[index].append(best)
            if count > 1 and not best.fallback:
                one = words.of_sentences(text.token_start, np.array([place]))
                parses[index] += self._runners_up(best.derivation, *one, count - 1)
        return parses

    def missing_supertags(self, tokens: Sequence[str]) -> dict[int, Category] | None:
        """The fewest tokens that need a supertag they lack for the sentence to have a parse.

        `None` if no choice of supertags would give it one.
        """
        vocabulary = self._model.vocabulary
        tags, text = vocabulary.tags, Text.of([tokens], vocabulary.dictionary.spelling)
        own = self._model.words.weigh(text).by_token().dense(len(tags))
        widened = np.where(own > 0, own, np.float32(1e-36))
        allowed = (own > 0) | ~words_as_punctuation(tokens, tags)
        words = WordWeights.of_tokens(Rows.of_dense(widened, allowed))
        productions = self._viterbi.draw(text.token_start, words)[0].productions(0)
        if not productions:
            return None
        chosen = enumerate(self._build(productions, tokens).supertags())
        return {index: tag for index, tag in chosen if not own[index, tags.index(tag)]}

    @cached_property
    def _viterbi(self) -> ChartGrammar:
        return ChartGrammar(self._model.tables, self._ranking, viterbi=True)

    @cached_property
    def _sampling(self) -> ChartGrammar:
        model = self._model
        beam = Beam.of(model.tables, model.counts.productions, model.settings.beam * _PARSE_BEAM)
        return ChartGrammar(model.tables, model.weights, beam=beam)

    @cached_property
    def _backoff(self) -> Backoff:
        return Backoff(self._model.tables, self._model.weights)

    def _best_trees(self, token_start: NDArray[np.int64], words: WordWeights) -> Trees:
        model, tables = self._model, self._model.tables
        if not model.settings.parse_samples:
            return self._viterbi.draw(token_start, words)[0]
        # Every sentence gets the same seed, so its parse depends on nothing but its words.
        samples, _ = self._sampling.draw(token_start, words, samples=model.settings.parse_samples)
        # Samples from the PCFG, weighted by the context factor, stand for the whole model.
        scores = np.nan_to_num(samples.context_scores(tables, model.contexts), neginf=-1e30)
        weights = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50))
        weights = np.ascontiguousarray(weights / weights.sum(axis=1, keepdims=True))
        consensus = _consensus.Consensus(tables.parent, tables.arity, tables.head_side)
        return Trees(consensus.choose(samples.nodes, samples.slots, weights), samples.slots)

    def _scores(
        self,
        trees: Trees,
        token_start: NDArray[np.int64],
        words: WordWeights,
        backoff: Backoff | None = None,
    ) -> list[float]:
        """Each tree's log weight; meaningless where there is no tree."""
        model = self._model
        tables: Tables = backoff.grammar.tables if backoff else model.tables
        production_weights = (backoff or model).weights.productions
        supertags = np.zeros(token_start[-1], dtype=np.int32)
        scores = _trees.score_rules(
            trees.nodes,
            trees.slots,
            token_start,
            tables.first_terminal,
            production_weights,
            supertags,
        )
        entries = _sparse.find_entries(words.token_row, supertags, words.row_start, words.tag)
        with np.errstate(divide="ignore"):
            scores += np.add.reduceat(np.log(words.weight[entries], dtype=float), token_start[:-1])
        roots = tables.parent[trees.nodes["production"][0, trees.slots[:-1]]]
        scores += np.append(model.weights.root, [0, 0])[roots]
        if not backoff:
            scores += trees.context_scores(tables, model.contexts)[:, 0]
        return list(scores.tolist())

    def _back_off(
        self,
        sentences: Sequence[Sequence[str]],
        text: Text,
        words: WordWeights,
        failed: NDArray[np.intp],
    ) -> list[Parse]:
        if not len(failed):
            return []
        token_start, words = words.of_sentences(text.token_start, failed)
        trees, _ = self._backoff.grammar.draw(token_start, words)
        scores = self._scores(trees, token_start, words, self._backoff)
        parses = []
        for place, index in enumerate(failed.tolist()):
            derivation, fallback = self._backoff.derivation(
                trees.productions(place), sentences[index]
            )
            parses.append(Parse(derivation, scores[place], fallback))
        return parses

    def _runners_up(
        self, best: Derivation, token_start: NDArray[np.int64], words: WordWeights, count: int
    ) -> list[Parse]:
        """The PCFG's likeliest analyses other than `best`, scored by the whole model."""
        tables, tokens = self._model.tables, best.words()
        search = KBest(tables, self._viterbi.descent(token_start, words), 0, len(tokens))
        taken = best.supertags(), best.heads()
        derivations = (self._build(productions, tokens) for productions in search)
        others = (tree for tree in derivations if (tree.supertags(), tree.heads()) != taken)
        found = list(islice(others, count))
        if not found:
            return []
        repeated = words.of_sentences(token_start, np.zeros(len(found), dtype=np.intp))
        parses = list(map(Parse, found, self._scores(Trees.encode(tables, found), *repeated)))
        return sorted(parses, key=lambda parse: -parse.score)
