"""Words as numbers: running text, and the dictionary and raw text's vocabulary."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import require
from ccgctx._util.sparse import Integers, Rows, locate, offsets
from ccgctx.grammar.category import Category
from ccgctx.grammar.dictionary import Dictionary, word_key
from ccgctx.grammar.meanings import Meaning
from ccgctx.grammar.patterns import is_pattern

UNKNOWN = -1


@dataclass(frozen=True)
class Text:
    """Sentences with their words numbered, each in the spelling under which it is looked up."""

    words: list[str]
    token_word: NDArray[np.int32]
    token_start: NDArray[np.int64]

    @classmethod
    def of(
        cls,
        sentences: Sequence[Sequence[str]],
        spelling: Callable[[str], str] = word_key,
        first_words: Sequence[str] = (),
    ) -> Text:
        tokens = list(chain.from_iterable(sentences))
        by_key = {word: index for index, word in enumerate(first_words)}
        number = {
            token: by_key.setdefault(spelling(token), len(by_key))
            for token in dict.fromkeys(tokens)
        }
        token_word = np.array([number[token] for token in tokens], dtype=np.int32)
        return cls(list(by_key), token_word, offsets([len(sentence) for sentence in sentences]))

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.token_start)

    def take(self, sentences: Integers) -> Text:
        token_start, tokens = locate(self.token_start, sentences)
        return Text(self.words, self.token_word[tokens], token_start)


@dataclass(frozen=True)
class Vocabulary:
    """The dictionary's words in order, then the other words of the training text."""

    words: list[str]
    frequency: NDArray[np.int64]
    """In the training text."""
    listed: Rows
    """Each word's supertags in the dictionary, with their counts or 0."""
    tags: Sequence[Category]
    meanings: Mapping[tuple[str, Category], Meaning] = field(default_factory=dict)
    complete: Sequence[str] = ()
    """These two are as in `Dictionary`."""

    @classmethod
    def of(cls, dictionary: Dictionary, text: Text, tags: Sequence[Category]) -> Vocabulary:
        """`text` must have been numbered with the dictionary's words first."""
        number = {tag: index for index, tag in enumerate(tags)}
        entries = [
            (index, number[tag], count)
            for index, word in enumerate(text.words[: len(dictionary)])
            for tag, count in dictionary[word].items()
        ]
        words, columns, counts = zip(*entries, strict=True)
        frequency = np.bincount(text.token_word, minlength=len(text.words))
        listed = Rows.tally(words, columns, counts, len(text.words))
        meanings, complete = dict(dictionary.meanings), sorted(dictionary.complete)
        return cls(text.words, frequency, listed, tags, meanings, complete)

    def check(self) -> None:
        """Raise `ValueError` unless the vocabulary is as `of` makes it."""
        self.listed.check(len(self.words), len(self.tags))
        require(self.frequency, np.int64, (len(self.words),), 0)
        in_dictionary = self.listed.sizes > 0
        if len(self.number) < len(self.words) or not all(map(str.strip, self.words)):
            raise ValueError("a word is repeated or empty")
        if not in_dictionary[0] or (in_dictionary[1:] > in_dictionary[:-1]).any():
            raise ValueError("the dictionary's words are not first")
        is_listed = np.append(in_dictionary, False)[self.complete_words]
        if not (isinstance(self.complete, list | tuple) and is_listed.all()):
            raise ValueError("a complete word is not in the dictionary")

    @cached_property
    def entry(self) -> NDArray[np.int32]:
        """`entries` of the vocabulary's own words."""
        listed = np.count_nonzero(self.listed.sizes)
        return np.concatenate(
            [np.arange(listed, dtype=np.int32), self.entries(self.words[listed:])]
        )

    @cached_property
    def number(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def dictionary(self) -> Dictionary:
        listed = self.listed
        entries: defaultdict[str, dict[Category, float]] = defaultdict(dict)
        for word, tag, count in zip(
            listed.row.tolist(), listed.column.tolist(), listed.value.tolist(), strict=True
        ):
            entries[self.words[word]][self.tags[tag]] = count
        dictionary = Dictionary.unchecked(dict(entries))
        dictionary.meanings.update(self.meanings)
        dictionary.complete.update(self.complete)
        return dictionary

    @cached_property
    def complete_words(self) -> NDArray[np.int32]:
        return self.numbers(self.complete)

    @cached_property
    def patterns(self) -> NDArray[np.int32]:
        listed = self.words[: np.count_nonzero(self.listed.sizes)]
        return self.numbers(list(filter(is_pattern, listed)))

    def without_patterns(self, entries: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.where(np.isin(entries, self.patterns), np.int32(UNKNOWN), entries)

    def numbers(self, words: Sequence[str]) -> NDArray[np.int32]:
        return np.array([self.number.get(word, UNKNOWN) for word in words], dtype=np.int32)

    def entries(self, words: Sequence[str]) -> NDArray[np.int32]:
        """The dictionary word that stands for each of these, in any casing; or else its pattern;
        or `UNKNOWN`."""
        return self.numbers([self.dictionary.match(word) or "" for word in words])


def words_as_punctuation(words: Sequence[str], tags: Sequence[Category]) -> NDArray[np.bool_]:
    """Pairs never to guess: punctuation joins anything, so a word would escape the grammar."""
    is_word = np.array([any(map(str.isalnum, word)) for word in words], dtype=np.bool_)
    return np.outer(is_word, [tag.is_punctuation for tag in tags])
