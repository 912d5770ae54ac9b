"""Lining up gold and predicted sentences, so that like is compared with like."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx.grammar.dictionary import word_key
from ccgctx.text.analysis import Analysis, Annotated, annotated_sentence
from ccgctx.text.inputs import refuse_text
from ccgctx.text.sentence import Sentence
from ccgctx.text.ud_tree import UDTree
from ccgctx.ud import convert, ud_tree


class Pair(NamedTuple):
    gold: Sentence
    predicted: Sentence | None
    """`None` if the parser refused the sentence or failed on it: its tokens all count as wrong."""


class UDPair(NamedTuple):
    gold: Sentence
    predicted: UDTree | None
    """`None` as in `Pair`."""


class Pairing(NamedTuple):
    pairs: list[Pair]
    ud_pairs: list[UDPair]
    """Empty unless the gold sentences are UD trees, and the predicted ones give such trees."""
    notes: list[str]


def best(sentences: Iterable[Annotated]) -> Iterator[Sentence]:
    """Of an n-best list, only the first."""
    refuse_text(sentences, "pass sentences, not a file name; read_sentences reads a file")
    return (sentence for sentence in map(annotated_sentence, sentences) if sentence.rank == 1)


def gold_for_ccg(gold: list[Sentence]) -> tuple[list[Sentence], list[str]]:
    """The gold sentences with CCG's heads, and what a reader of the scores must know of that."""
    if any(sentence.is_dependency_tree for sentence in gold):
        return _converted(gold, "gold", "count only in UAS, LAS and UPOS")
    if any(sentence.heads and not sentence.supertags for sentence in gold):
        return gold, ["The gold heads have no relations to convert them by, and are used as given."]
    return gold, []


def pair_up(gold: list[Sentence], predicted: list[Sentence]) -> Pairing:
    """Dependency trees are converted if the other side has CCG's heads. The notes say so."""
    notes: list[str] = []
    originals = gold
    if any(map(_is_ccg, predicted)):
        gold, notes = gold_for_ccg(gold)
    elif any(map(_is_ccg, gold)) and any(each.is_dependency_tree for each in predicted):
        predicted, notes = _converted(predicted, "predicted", "count as wrong")
    if len(predicted) < len(gold):
        predicted = _with_blank_lines(predicted, len(gold))
    usable = [sentence for sentence in gold if not sentence.failed]
    if len(predicted) == len(usable):  # the parser was given only these
        originals = [tree for tree, each in zip(originals, gold, strict=True) if not each.failed]
        gold = usable
    pairs = []
    for number, (wanted, found) in enumerate(itertools.zip_longest(gold, predicted), 1):
        _check_same_words(number, wanted, found)
        if not wanted.failed:
            pairs.append(Pair(wanted, None if found.failed else found))
    if failures := sum(pair.predicted is None for pair in pairs):
        notes.append(f"Sentences without a predicted parse, all counted as wrong: {failures:,}.")
    if any(tree.is_dependency_tree for tree in originals) and all(
        found.failed or found.derivation or (found.heads and not _is_ccg(found))
        for found in predicted
    ):
        return Pairing(pairs, ud_pairs(originals, map(_as_ud, predicted)), notes)
    return Pairing(pairs, [], notes)


def ud_pairs(gold: Iterable[Sentence], predicted: Iterable[UDTree | None]) -> list[UDPair]:
    return [UDPair(*pair) for pair in zip(gold, predicted, strict=True) if pair[0].heads]


def _as_ud(sentence: Sentence) -> UDTree | None:
    if sentence.derivation:
        return ud_tree(Analysis.of(sentence))
    columns = sentence.column("relation"), sentence.column("upos")
    return UDTree(sentence.heads, *columns) if sentence.heads else None


def _with_blank_lines(predicted: list[Sentence], wanted: int) -> list[Sentence]:
    """Among supertagged lines a blank one marks a failure, if that accounts for all the gold."""
    by_line = {each.line: each for each in predicted if each.line and each.heads is None}
    if not predicted or len(by_line) < len(predicted):
        return predicted
    for first in (min(by_line), 1):
        if max(by_line) - first + 1 == wanted:
            failure = Sentence([], failed=True)
            return [by_line.get(line, failure) for line in range(first, first + wanted)]
    return predicted


def _is_ccg(sentence: Sentence) -> bool:
    return sentence.supertags is not None and not sentence.is_dependency_tree


def _converted(trees: Sequence[Sentence], side: str, fate: str) -> tuple[list[Sentence], list[str]]:
    """A tree that cannot be converted keeps its place, as a sentence that has `failed`."""
    sentences = []
    for tree in trees:
        analyses = convert([tree]).analyses
        sentences.append(annotated_sentence(*analyses) if analyses else replace(tree, failed=True))
    note = f"The {side} dependency trees were converted to CCG, so both sides have CCG's heads."
    if lost := sum(sentence.failed for sentence in sentences):
        note += f" Those that could not be, {lost:,} of {len(trees):,}, {fate}."
    return sentences, [note]


def _check_same_words(number: int, gold: Sentence | None, found: Sentence | None) -> None:
    if gold is None or found is None:
        extra = gold or found
        assert extra is not None
        raise InputError(
            f"sentence {number}, '{' '.join(extra.words[:8])}', is missing from the "
            f"{'predicted' if gold else 'gold'} sentences, which end after {number - 1}",
            extra.path,
            extra.line,
        )
    if gold.words == found.words or not (gold.words and found.words):  # a failure may have none
        return
    for position, words in enumerate(itertools.zip_longest(gold.words, found.words), 1):
        if None in words or word_key(words[0]) != word_key(words[1]):
            wanted, given = ("nothing" if word is None else f"'{word}'" for word in words)
            place = f" ({gold.path}, line {gold.line})" if gold.path else ""
            raise InputError(
                f"sentence {number} differs at token {position}: "
                f"predicted has {given}, gold{place} has {wanted}",
                found.path,
                found.line,
            )
