"""Metrics: dependency and supertag accuracy and coverage, with breakdowns and uncertainty."""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.analysis.pairing import Pair, Pairing, UDPair, best, gold_for_ccg, pair_up, ud_pairs
from ccgctx.grammar.category import Category
from ccgctx.grammar.dictionary import Dictionary, word_key
from ccgctx.semantics.dependencies import filled_slots
from ccgctx.text.analysis import Annotated, annotated_sentence
from ccgctx.text.sentence import Sentence
from ccgctx.text.ud_tree import UDTree
from ccgctx.ud import ud_tree

if TYPE_CHECKING:
    from ccgctx.parser import Parser

TOKEN_ACCURACIES = (
    "dependency_accuracy",
    "dependency_accuracy_no_punctuation",
    "supertag_accuracy",
    "labelled_accuracy",
)
F1_SCORES = ("dependency_f1", "unlabelled_dependency_f1")
UD_SCORES = ("uas", "las", "upos_accuracy")
ACCURACIES = (*TOKEN_ACCURACIES, "root_accuracy", *F1_SCORES, *UD_SCORES)
LENGTH_BANDS = (10, 20, 30, 40)
RESAMPLES = 2_000
_WORDS = operator.itemgetter(0, 3)  # of a dependency


class Comparison(NamedTuple):
    difference: float
    """The first system's accuracy less the second's, in points."""
    interval: tuple[float, float]
    """95% paired bootstrap interval of the difference."""
    p_value: float
    """Two-sided, from swapping the two systems' outputs for random sentences."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Figures are in percent, and `None` where one side lacks the heads or supertags for them."""

    pairs: Sequence[Pair] = field(repr=False)
    dictionary: Dictionary | None = field(default=None, repr=False)
    """Tells known words from unknown ones."""
    notes: Sequence[str] = ()
    """What was converted or left out in order to compare the two sides."""
    ud_pairs: Sequence[UDPair] = field(default=(), repr=False)

    @property
    def sentences(self) -> int:
        return len(self.pairs)

    @property
    def tokens(self) -> int:
        return len(self._lengths_by_token)

    @property
    def dependency_accuracy(self) -> float | None:
        return self._accuracy("dependency_accuracy")

    @property
    def dependency_accuracy_no_punctuation(self) -> float | None:
        return self._accuracy("dependency_accuracy_no_punctuation")

    @property
    def supertag_accuracy(self) -> float | None:
        return self._accuracy("supertag_accuracy")

    @property
    def labelled_accuracy(self) -> float | None:
        """The share of tokens, without punctuation, whose head and supertag are both right."""
        return self._accuracy("labelled_accuracy")

    @property
    def root_accuracy(self) -> float | None:
        """The share of sentences whose root has the right category."""
        return self._accuracy("root_accuracy")

    @property
    def dependency_f1(self) -> float | None:
        """Labelled F1 of predicate-argument dependencies: functor, category, slot and argument."""
        return self._f1("dependency_f1")

    @property
    def unlabelled_dependency_f1(self) -> float | None:
        """The same for pairs of a functor and an argument."""
        return self._f1("unlabelled_dependency_f1")

    @property
    def uas(self) -> float | None:
        """Against UD trees: the share of all words that have UD's head."""
        return self._ratio("uas") if self.ud_pairs else None

    @property
    def las(self) -> float | None:
        """The share that have UD's relation too. As in UD's own scorer, subtypes do not count."""
        return self._ratio("las") if self.ud_pairs else None

    @property
    def upos_accuracy(self) -> float | None:
        return self._ratio("upos_accuracy") if self.ud_pairs else None

    @property
    def coverage(self) -> float:
        """The share of sentences parsed without deletion or fragments."""
        covered = sum(
            found is not None and found.fallback in (None, "incomplete") for _, found in self.pairs
        )
        return 100 * covered / self.sentences

    def to_dict(self, *, details: bool = False) -> dict[str, Any]:
        """The figures as JSON values; with `details`, the breakdowns and intervals too."""
        figures = {
            name: getattr(self, name) for name in (*ACCURACIES, "coverage", "sentences", "tokens")
        }
        if self.notes:
            figures["notes"] = list(self.notes)
        if details:
            figures["intervals"] = self.intervals()
            figures["precision_and_recall"] = self.precision_and_recall()
            figures["by_length"] = self.by_length()
            figures["by_word"] = self.by_word()
            figures["confusions"] = [
                {"gold": gold.text, "predicted": predicted.text, "count": count}
                for gold, predicted, count in self.confusions()
            ]
        return figures

    def __repr__(self) -> str:
        figures = (
            f"{name}={round(value, 2) if isinstance(value, float) else value}"
            for name, value in self.to_dict().items()
        )
        return f"Scores({', '.join(figures)})"

    def by_length(self) -> dict[str, dict[str, float | None]]:
        """Tokens and accuracies for each band of sentence lengths that has any."""
        lengths = self._lengths_by_token
        bands = {
            f"{low + 1}-{high}": (low < lengths) & (lengths <= high)
            for low, high in itertools.pairwise((0, *LENGTH_BANDS))
        }
        return self._breakdown({**bands, f"{LENGTH_BANDS[-1] + 1}+": lengths > LENGTH_BANDS[-1]})

    def by_word(self) -> dict[str, dict[str, float | None]]:
        """The same for words in and out of the dictionary; empty without a dictionary."""
        if self.dictionary is None:
            return {}
        known = np.array([self.dictionary.find(word) is not None for word in self._words()])
        return self._breakdown({"known": known, "unknown": ~known})

    def precision_and_recall(self) -> dict[str, tuple[float, float]]:
        """For each of `F1_SCORES` that can be measured."""
        totals = {name: counts.sum(axis=0).tolist() for name, counts in self._overlaps.items()}
        return {
            name: (100 * shared / max(predicted, 1), 100 * shared / max(gold, 1))
            for name, (shared, predicted, gold) in totals.items()
        }

    def confusions(self, count: int = 10) -> list[tuple[Category, Category, int]]:
        """The commonest supertag errors: the gold tag, the predicted tag, and how often."""
        errors = Counter(
            tags
            for gold, found in self.pairs
            if found and found.supertags and gold.supertags
            for tags in zip(gold.supertags, found.supertags, strict=True)
            if tags[0] is not tags[1]
        )
        return [(gold, found, times) for (gold, found), times in errors.most_common(count)]

    def intervals(self, seed: int = 0) -> dict[str, tuple[float, float]]:
        """A 95% interval for each accuracy, from resampling whole sentences."""
        return {
            name: _bootstrap(np.array([self.by_sentence(name)]), np.random.default_rng(seed))
            for name in ACCURACIES
            if getattr(self, name) is not None
        }

    def by_sentence(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For one of `ACCURACIES`, each sentence's share of its numerator and its denominator."""
        if name in UD_SCORES:
            return self._ud_counts[UD_SCORES.index(name)], self._ud_counts[-1]
        if name in F1_SCORES:
            shared, predicted, gold = self._overlaps[name].T
            return 2 * shared, predicted + gold
        right, counted = self._marks[name]
        starts = self._starts
        return (
            np.add.reduceat((right & counted).astype(np.float64), starts),
            np.add.reduceat(counted.astype(np.float64), starts),
        )

    def _words(self) -> Iterator[str]:
        return itertools.chain.from_iterable(gold.words for gold, _ in self.pairs)

    @cached_property
    def _starts(self) -> NDArray[np.int_]:
        return np.cumsum([0] + [len(gold.words) for gold, _ in self.pairs[:-1]])

    @cached_property
    def _lengths_by_token(self) -> NDArray[np.int_]:
        lengths = [len(gold.words) for gold, _ in self.pairs]
        return np.repeat(lengths, lengths)

    @cached_property
    def _marks(self) -> dict[str, tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
        """For each accuracy that can be measured, which tokens are right and which count."""
        everything = np.ones(self.tokens, np.bool_)
        marks = {}
        if (heads := self._matches("heads")) is not None:
            is_word = np.fromiter(map(_is_word, self._words()), np.bool_, self.tokens)
            marks["dependency_accuracy"] = heads, everything
            marks["dependency_accuracy_no_punctuation"] = heads, is_word
        if (supertags := self._matches("supertags")) is not None:
            marks["supertag_accuracy"] = supertags, everything
        if heads is not None and supertags is not None:
            marks["labelled_accuracy"] = heads & supertags, is_word
        if self._has_derivations:
            # A sentence's first token stands for it.
            right, first = np.zeros((2, self.tokens), np.bool_)
            first[self._starts] = True
            right[self._starts] = [_root(found) is _root(gold) for gold, found in self.pairs]
            marks["root_accuracy"] = right, first
        return marks

    @cached_property
    def _has_derivations(self) -> bool:
        return all(
            gold.derivation and (found is None or found.derivation) for gold, found in self.pairs
        )

    @cached_property
    def _overlaps(self) -> dict[str, NDArray[np.float64]]:
        """For each F1, each sentence's number of shared, predicted and gold dependencies."""
        if not self._has_derivations:
            return {}
        counts = np.array([_overlap(*pair) for pair in self.pairs], np.float64)
        return dict(zip(F1_SCORES, counts.swapaxes(0, 1), strict=True))

    @cached_property
    def _ud_counts(self) -> NDArray[np.float64]:
        """For each of `UD_SCORES`, how many of each sentence's words are right; then how many."""
        return np.array([_ud_matches(*pair) for pair in self.ud_pairs], np.float64).T

    def _f1(self, name: str) -> float | None:
        return self._ratio(name) if name in self._overlaps else None

    def _ratio(self, name: str) -> float | None:
        right, counted = self.by_sentence(name)
        return float(100 * right.sum() / counted.sum()) if counted.any() else None

    def _matches(self, layer: str) -> NDArray[np.bool_] | None:
        matches: list[bool] = []
        for gold, found in self.pairs:
            wanted = getattr(gold, layer)
            given = getattr(found, layer) if found else [None] * len(gold.words)
            if wanted is None or given is None:
                return None
            matches += map(operator.eq, wanted, given)
        return np.array(matches, np.bool_)

    def _accuracy(self, name: str, chosen: NDArray[np.bool_] | bool = True) -> float | None:
        if name not in self._marks:
            return None
        right, counted = self._marks[name]
        counted = counted & chosen
        return 100 * int(right[counted].sum()) / int(counted.sum()) if counted.any() else None

    def _breakdown(
        self, groups: dict[str, NDArray[np.bool_]]
    ) -> dict[str, dict[str, float | None]]:
        return {
            label: {"tokens": int(chosen.sum())}
            | {name: self._accuracy(name, chosen) for name in TOKEN_ACCURACIES}
            for label, chosen in groups.items()
            if chosen.any()
        }


def score(
    gold: Iterable[Annotated], predicted: Iterable[Annotated], dictionary: Dictionary | None = None
) -> Scores:
    """Score any parser's output, which must hold the gold sentences in order.

    Of an n-best list only the first analysis counts.
    """
    return _scores(pair_up(list(best(gold)), list(best(predicted))), dictionary)


def evaluate(parser: Parser, gold: Iterable[Annotated], threads: int | None = None) -> Scores:
    """Parse the gold sentences' words, and nothing else of them, and score the result."""
    originals: list[Sentence] = []

    def words() -> Iterator[list[str]]:
        """The first are being parsed while the rest are read."""
        for sentence in best(gold):
            if not sentence.failed:
                originals.append(sentence)
                if _fits(sentence):
                    yield list(sentence.words)

    parsed = iter(list(parser.parse_many(words(), threads=threads)))
    analyses = [next(parsed) if _fits(sentence) else None for sentence in originals]
    converted, notes = gold_for_ccg(originals)
    pairs = [
        Pair(sentence, annotated_sentence(analysis) if analysis else None)
        for sentence, analysis in zip(converted, analyses, strict=True)
        if not sentence.failed
    ]
    trees = []
    if any(sentence.is_dependency_tree for sentence in originals):
        trees = ud_pairs(originals, (ud_tree(each) if each else None for each in analyses))
    return _scores(Pairing(pairs, trees, notes), parser.dictionary)


def compare(first: Scores, second: Scores, seed: int = 0) -> dict[str, Comparison]:
    """Paired tests, for each accuracy, of two systems scored against the same gold sentences."""
    if [pair.gold for pair in first.pairs] != [pair.gold for pair in second.pairs]:
        raise InputError("a paired test needs both systems scored on the same gold sentences")
    comparisons = {}
    for name in ACCURACIES:
        if getattr(first, name) is None or getattr(second, name) is None:
            continue
        rng = np.random.default_rng(seed)
        # For each system, the numerator and the denominator of each sentence.
        systems = np.array([first.by_sentence(name), second.by_sentence(name)])
        totals = systems.sum(axis=2)
        gaps = systems[0] - systems[1]
        gaps = gaps[:, gaps.any(axis=0)]
        moved = (gaps @ rng.integers(2, size=gaps.shape[1]) for _ in range(RESAMPLES))
        difference = _difference(totals)
        as_extreme = sum(
            abs(_difference(totals + np.array([-swap, swap]))) >= abs(difference) - 1e-9
            for swap in moved
        )
        comparisons[name] = Comparison(
            difference, _bootstrap(systems, rng), (int(as_extreme) + 1) / (RESAMPLES + 1)
        )
    return comparisons


def _fits(sentence: Sentence) -> bool:
    return 0 < len(sentence.words) <= MAX_SENTENCE_TOKENS


def _difference(totals: NDArray[np.float64]) -> float:
    """The first system's percentage less any second's, from their numerators and denominators."""
    percentages = 100 * totals[:, 0] / np.maximum(totals[:, 1], 1)
    return float(percentages[0] - percentages[1:].sum())


def _bootstrap(systems: NDArray[np.float64], rng: np.random.Generator) -> tuple[float, float]:
    """An interval for `_difference`. `systems` is (system, numerator or denominator, sentence)."""
    systems = systems[:, :, systems[:, 1].any(axis=0)]
    size = systems.shape[2]
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    low, high = np.percentile([_difference(systems @ times) for times in draws], (2.5, 97.5))
    return float(low), float(high)


def _scores(pairing: Pairing, dictionary: Dictionary | None) -> Scores:
    if not pairing.pairs:
        raise InputError("there are no gold sentences to score")
    scores = Scores(pairing.pairs, dictionary, pairing.notes, pairing.ud_pairs)
    if all(getattr(scores, name) is None for name in ACCURACIES):
        raise InputError("nothing to score: both sides must have heads, or both supertags")
    return scores


def _overlap(gold: Sentence, found: Sentence | None) -> list[tuple[int, int, int]]:
    """The shared, predicted and gold dependencies between words: labelled, then unlabelled."""
    is_word = [False, *map(_is_word, gold.words)]
    # Gold without co-indexation of its own cannot judge the dictionary's.
    predicted = found if found is None or gold.meanings else found.derivation
    ours, theirs = (
        {each[:4] for each in side if is_word[each[0]] and is_word[each[3]]}
        for side in (filled_slots(predicted) if predicted else [], filled_slots(gold))
    )
    our_pairs, their_pairs = set(map(_WORDS, ours)), set(map(_WORDS, theirs))
    return [
        (len(ours & theirs), len(ours), len(theirs)),
        (len(our_pairs & their_pairs), len(our_pairs), len(their_pairs)),
    ]


def _ud_matches(gold: Sentence, found: UDTree | None) -> tuple[int, int, int, int]:
    """The right heads, heads with relations, and UPOS tags; then the number of words."""
    if found is None or gold.heads is None:
        return 0, 0, 0, len(gold.words)
    heads = list(map(operator.eq, gold.heads, found.heads))
    relations = itertools.compress(
        zip(gold.column("relation"), found.relations, strict=True), heads
    )
    labelled = sum(one.partition(":")[0] == other.partition(":")[0] for one, other in relations)
    return sum(heads), labelled, sum(map(operator.eq, gold.column("upos"), found.upos)), len(heads)


def _root(sentence: Sentence | None) -> Category | None:
    return sentence.derivation.category if sentence and sentence.derivation else None


@lru_cache(maxsize=65_536)
def _is_word(token: str) -> bool:
    return any(map(str.isalnum, word_key(token)))
