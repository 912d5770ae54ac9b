"""The tag dictionary: which categories each word is known to take."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_DICTIONARY_CATEGORIES, MAX_DICTIONARY_ENTRIES
from ccgctx.grammar.category import Category, parse_category, unifies
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import NO_MEANING, Meaning

BRACKET_NAMES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}


JOINER = "~"
"""Stands for a space inside a word, as in the Parallel Meaning Bank's `New~York`."""
STRAIGHT_QUOTES = str.maketrans("‘’ʼ“”„", "'''" + '"' * 3)

_SPACES = re.compile(r"\s+")


def without_spaces(word: str) -> str:
    return _SPACES.sub(JOINER, word)


def word_key(word: str) -> str:
    """The spelling under which a word is looked up: composed accents, literal brackets, `~`."""
    if not word.isalnum():
        word = BRACKET_NAMES.get(word) or without_spaces(word)
    return unicodedata.normalize("NFC", word)


def loose_key(key: str) -> str:
    """What the spellings of a word share, whatever their case and the shape of their quotes."""
    return key.casefold() if key.isascii() else key.translate(STRAIGHT_QUOTES).casefold()


class Dictionary(Mapping[str, Mapping[Category, float]]):
    """Word -> category -> count. A count of zero means that the entry came without one."""

    def __init__(
        self, entries: Mapping[str, Iterable[Category | str] | Category | str] | None = None
    ) -> None:
        """Each word maps to a category, several, or a mapping from categories to counts."""
        self._entries: dict[str, dict[Category, float]] = {}
        self._categories: set[Category] = set()
        self._by_loose_key: dict[str, str] | None = None
        self.entry_count = 0
        self.meanings: dict[tuple[str, Category], Meaning] = {}
        """Of the entries that have semantics, a lemma or co-indexation of their own."""
        self.update(entries or {})

    @classmethod
    def of(cls, entries: Mapping[str, Iterable[Category | str] | Category | str]) -> Dictionary:
        """`entries` itself if it is a `Dictionary` already."""
        if not isinstance(entries, Mapping):
            raise InputError("a dictionary maps words to categories; read_dictionary reads a file")
        return entries if isinstance(entries, Dictionary) else cls(entries)

    def update(self, entries: Mapping[str, Iterable[Category | str] | Category | str]) -> None:
        for word, listed in entries.items():
            for category in [listed] if isinstance(listed, str | Category) else listed:
                self.add(word, category, listed[category] if isinstance(listed, Mapping) else 0)
        if isinstance(entries, Dictionary):
            for (word, category), meaning in entries.meanings.items():
                self.add(word, category, meaning=meaning)

    def add(
        self, word: str, category: Category | str, count: float = 0, meaning: Meaning = NO_MEANING
    ) -> None:
        """Add an entry. A repeated one has its counts summed, and keeps its first meaning."""
        if isinstance(category, str):
            category = parse_category(category)
        if not word or word.isspace():
            raise InputError(f"the category {category} has no word")
        if not 0 <= count < 1e15:
            raise InputError(f"the count of '{word}' must be a number from 0 to 10^15")
        listed = self._entries.setdefault(word_key(word), {})
        self.entry_count += category not in listed
        listed[category] = listed.get(category, 0) + count
        if meaning != NO_MEANING:
            known = self.meanings.get((word_key(word), category), NO_MEANING)
            self.meanings[word_key(word), category] = Meaning(
                known.semantics or meaning.semantics,
                known.lemma or meaning.lemma,
                known.indices or meaning.indices,
            )
        self._categories.add(category)
        self._by_loose_key = None
        if self.entry_count > MAX_DICTIONARY_ENTRIES:
            raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} entries")
        if len(self._categories) > MAX_DICTIONARY_CATEGORIES:
            raise InputError(f"the dictionary has over {MAX_DICTIONARY_CATEGORIES:,} categories")

    @property
    def categories(self) -> list[Category]:
        return sorted(self._categories)

    def find(self, word: str) -> str | None:
        """The dictionary's spelling of `word`, whatever its case and quotes; `None` if unknown."""
        key = word_key(word)
        if key in self._entries:
            return key
        if self._by_loose_key is None:
            # Of several spellings the greatest wins: lower case, then capitalised, then capitals.
            self._by_loose_key = {loose_key(word): word for word in sorted(self._entries)}
        loose = self._by_loose_key.get(loose_key(key))
        if loose and (straight := key.translate(STRAIGHT_QUOTES)) in self._entries:
            return straight
        return loose

    def spelling(self, word: str) -> str:
        """`word_key`, but with the dictionary's quotes. Case is kept, since it carries meaning."""
        key = word_key(word)
        found = None if key.isalnum() else self.find(key)
        same = found and found.translate(STRAIGHT_QUOTES) == key.translate(STRAIGHT_QUOTES)
        return found if found and same else key

    def meanings_in(self, derivation: Derivation) -> tuple[Meaning, ...]:
        """What the entries say of each word, given the category that it has there."""
        return tuple([self._meaning(leaf.word, leaf.category) for leaf in derivation.leaves()])

    def _meaning(self, word: str, category: Category) -> Meaning:
        # `Every` may be listed without a meaning beside `every`, which has one.
        for spelling in (found := self.find(word), found and found.lower()):
            listed = self._entries.get(spelling or "", ())
            entry = category if category in listed else None
            entry = entry or next((other for other in listed if unifies(other, category)), None)
            if spelling and entry and (meaning := self.meanings.get((spelling, entry))):
                break
        else:
            meaning = NO_MEANING
        is_respelled = found and found != word and not (meaning.lemma or meaning.semantics)
        return meaning._replace(lemma=found or "") if is_respelled else meaning

    def __getitem__(self, word: str) -> Mapping[Category, float]:
        return self._entries[word_key(word)]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word_key(word) in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
