"""What a model has learned. Counts are those of an average pooled sweep."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx.decode.repair import missing_supertags
from ccgctx.grammar.category import Category, parse_category
from ccgctx.parser import Parser
from ccgctx.text.inputs import RawSentence
from ccgctx.text.vocabulary import UNKNOWN


class WordCategory(NamedTuple):
    category: Category
    probability: float
    """Given the word, out of context."""
    listed: bool
    """Whether the dictionary has this entry."""
    uses: float
    """In the training text's trees."""


class CategoryProfile(NamedTuple):
    """Each list holds (description, share), largest first."""

    category: Category
    uses: float
    rules: list[tuple[str, float]]
    words: list[tuple[str, float]]
    left: list[tuple[str, float]]
    right: list[tuple[str, float]]


class UnsupportedEntry(NamedTuple):
    word: str
    category: Category
    frequency: int
    """Of the word, in the training text."""


class Blame(NamedTuple):
    position: int
    """Counting from 1."""
    word: str
    needs: Category


def word_categories(parser: Parser, word: str) -> list[WordCategory]:
    """The word's dictionary entries and every other category with 1% or more, likeliest first."""
    model, key = parser.model, parser.dictionary.spelling(word)
    vocabulary = model.vocabulary
    width = len(vocabulary.tags)
    probabilities = model.words.distributions([key]).dense(width)[0].tolist()
    # Uses include those of the other casings that fall back on the same entry.
    entry = vocabulary.entries([key])[0]
    spellings = (
        vocabulary.numbers([key]) if entry == UNKNOWN else np.flatnonzero(vocabulary.entry == entry)
    )
    uses = model.learned.take(spellings).dense(width).sum(axis=0) / model.settings.sweeps
    listed = parser.dictionary.get(parser.dictionary.match(key) or key, ())
    rows = [
        WordCategory(tag, probability, tag in listed, count)
        for tag, probability, count in zip(
            vocabulary.tags, probabilities, uses.tolist(), strict=True
        )
        if tag in listed or probability >= 0.01
    ]
    return sorted(rows, key=lambda row: -row.probability)


def category_profile(parser: Parser, category: Category | str, most: int = 10) -> CategoryProfile:
    """How a category is built, and which supertags stand beside it."""
    model, tables = parser.model, parser.model.tables
    category = parse_category(category) if isinstance(category, str) else category
    if category not in tables.number:
        raise InputError(f"the model has no category {category}")
    number, names = tables.number[category], [str(known) for known in tables.categories]
    productions = np.flatnonzero(tables.parent == number)
    rules = [
        "  ".join(names[child] for child in children if child >= 0) or "(a word)"
        for children in tables.productions[productions, 1:].tolist()
    ]
    as_tag = model.learned.column == number
    words = [model.vocabulary.words[word] for word in model.learned.row[as_tag]]
    sides = np.array([number, number + len(names)])
    left, right = model.counts.contexts.take(sides).dense(tables.tag_count + 1)
    return CategoryProfile(
        category,
        float(left.sum()),
        _largest(rules, model.counts.productions[productions], most),
        _largest(words, model.learned.value[as_tag], most),
        _largest([*names[: tables.tag_count], "<S>"], left, most),
        _largest([*names[: tables.tag_count], "<E>"], right, most),
    )


def _largest(
    names: Sequence[str], counts: NDArray[np.floating], most: int
) -> list[tuple[str, float]]:
    order = np.argsort(-counts, kind="stable")[:most]
    return [(names[index], float(counts[index] / counts.sum())) for index in order if counts[index]]


def unsupported_entries(parser: Parser) -> list[UnsupportedEntry]:
    """Entries of words in the training text that no pooled tree used, commonest word first."""
    vocabulary, learned = parser.model.vocabulary, parser.model.learned
    entry, listed = vocabulary.entry, vocabulary.listed
    used = set(zip(entry[learned.row].tolist(), learned.column.tolist(), strict=True))
    frequency = np.bincount(entry + 1, vocabulary.frequency, len(entry) + 1)[1:]
    rows = [
        UnsupportedEntry(vocabulary.words[word], vocabulary.tags[tag], int(frequency[word]))
        for word, tag in zip(listed.row.tolist(), listed.column.tolist(), strict=True)
        if frequency[word] and (word, tag) not in used
    ]
    return sorted(rows, key=lambda row: -row.frequency)


def blame(parser: Parser, sentence: RawSentence) -> list[Blame] | None:
    """The fewest words that keep a sentence from parsing, and the categories that they would need.

    Empty if the sentence needs no fallback, and `None` if no categories would help.
    """
    sentence = parser.sentence(sentence)
    if not parser.parse(sentence).fallback:
        return []
    missing = missing_supertags(parser.decoder(), sentence)
    if missing is None:
        return None
    return [Blame(index + 1, sentence.words[index], needs) for index, needs in missing.items()]
