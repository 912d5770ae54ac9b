"""The tag dictionary: which categories each word is known to take."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from ccgctx._util.errors import InputError, warn
from ccgctx._util.limits import MAX_DICTIONARY_CATEGORIES, MAX_DICTIONARY_ENTRIES, MAX_WARNINGS
from ccgctx.grammar.category import Category, parse_category, unifies
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import NO_MEANING, Meaning
from ccgctx.grammar.patterns import Patterns, is_pattern, mistyped_patterns

BRACKET_NAMES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}


JOINER = "~"
"""Stands for a space inside a word, as in the Parallel Meaning Bank's `New~York`."""
ONLY = "only"
"""Among a word's categories, it says that the word takes no others."""
COORDINATORS = frozenset(map(parse_category, (r"(var\var)/var", r"(X\X)/X")))
"""How NLTK and the textbooks write `conj`."""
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
    """Word -> category -> count. A count of zero means that the entry came without one.

    A pattern, such as `<*ing>`, is listed like a word, and stands for the words that are not.
    """

    def __init__(
        self, entries: Mapping[str, Iterable[Category | str] | Category | str] | None = None
    ) -> None:
        """Each word maps to a category, several, or a mapping from categories to counts."""
        self._entries: dict[str, dict[Category, float]] = {}
        self._categories: Counter[Category] = Counter()
        self._by_loose_key: dict[str, str] | None = None
        self._patterns: Patterns | None = None
        self.entry_count = 0
        self.complete: set[str] = set()
        """The words and patterns that take no category beyond their entries."""
        self.meanings: dict[tuple[str, Category], Meaning] = {}
        """Of the entries that have semantics, a lemma, co-indexation or a part of speech."""
        self.update(entries or {})

    @classmethod
    def of(cls, entries: Mapping[str, Iterable[Category | str] | Category | str]) -> Dictionary:
        """`entries` itself if it is a `Dictionary` already."""
        if not isinstance(entries, Mapping):
            raise InputError("a dictionary maps words to categories; read_dictionary reads a file")
        if isinstance(entries, Dictionary):
            return entries
        (dictionary := cls(entries)).check_patterns({})
        return dictionary

    @classmethod
    def unchecked(cls, entries: dict[str, dict[Category, float]]) -> Dictionary:
        """Takes over entries that have been through a dictionary before, as a model's have."""
        dictionary = cls()
        dictionary._entries = entries
        dictionary._categories = Counter(chain.from_iterable(entries.values()))
        dictionary.entry_count = dictionary._categories.total()
        return dictionary

    def update(self, entries: Mapping[str, Iterable[Category | str] | Category | str]) -> None:
        for word, given in entries.items():
            listed = [given] if isinstance(given, str | Category) else list(given)
            categories = [category for category in listed if category != ONLY]
            for category in categories:
                self.add(word, category, given[category] if isinstance(given, Mapping) else 0)
            if len(categories) < len(listed):
                self.close(word, [parse_category(str(category)) for category in categories])
        if isinstance(entries, Dictionary):
            for word in entries.complete:
                self.close(word, entries[word])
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
        if category not in listed:
            self.entry_count += 1
            self._categories[category] += 1
        listed[category] = listed.get(category, 0) + count
        if meaning != NO_MEANING:
            known = self.meanings.get((word_key(word), category), NO_MEANING)
            self.meanings[word_key(word), category] = Meaning(
                known.semantics or meaning.semantics,
                known.lemma or meaning.lemma,
                known.indices or meaning.indices,
                known.pos or meaning.pos,
            )
        self._by_loose_key = self._patterns = None
        if self.entry_count > MAX_DICTIONARY_ENTRIES:
            raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} entries")
        if len(self._categories) > MAX_DICTIONARY_CATEGORIES:
            raise InputError(f"the dictionary has over {MAX_DICTIONARY_CATEGORIES:,} categories")

    def close(self, word: str, categories: Collection[Category] = ()) -> None:
        """Let a listed word take nothing else. Given some of its `categories`, drop the others."""
        key = word_key(word)
        if key not in self._entries:
            raise InputError(f"'{word[:80]}' is marked '{ONLY}', but has no category")
        self.complete.add(key)
        listed = self._entries[key]
        for category in [each for each in listed if categories and each not in categories]:
            del listed[category]
            self.meanings.pop((key, category), None)
            self.entry_count -= 1
            self._categories[category] -= 1
            if not self._categories[category]:
                del self._categories[category]

    def check_patterns(self, places: Mapping[str, tuple[str, int]]) -> None:
        """Warn of words that look like mistyped patterns. `places` are their files and lines."""
        for word, hint in islice(mistyped_patterns(self._entries).items(), MAX_WARNINGS):
            warn(hint, *places.get(word, (None, None)))

    @property
    def categories(self) -> list[Category]:
        return sorted(self._categories)

    def find(self, word: str) -> str | None:
        """The dictionary's spelling of `word`, whatever its case and quotes; `None` if unknown."""
        key = word if word in self._entries else word_key(word)
        if key in self._entries:
            return key
        if self._by_loose_key is None:
            # Of several spellings the greatest wins: lower case, then capitalised, then capitals.
            self._by_loose_key = {loose_key(word): word for word in sorted(self._entries)}
        loose = self._by_loose_key.get(loose_key(key))
        if loose and (straight := key.translate(STRAIGHT_QUOTES)) in self._entries:
            return straight
        return loose

    def match(self, word: str) -> str | None:
        """What speaks for `word`: its own entry as `find` spells it, or else a pattern."""
        if self._patterns is None:
            self._patterns = Patterns(filter(is_pattern, self._entries))
        return self.find(word) or (self._patterns.match(word_key(word)) if self._patterns else None)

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
        found = self.find(word)
        spellings = (found, found.lower()) if found else (self.match(word) or "",)
        given = [self._entry_meaning(spelling, category) for spelling in spellings]
        meaning = next((each for each in given if each._replace(pos="") != NO_MEANING), given[0])
        if pos := next((each.pos for each in given if each.pos), ""):
            meaning = meaning._replace(pos=pos)
        is_respelled = found and found != word and not (meaning.lemma or meaning.semantics)
        return meaning._replace(lemma=found or "") if is_respelled else meaning

    def _entry_meaning(self, key: str, category: Category) -> Meaning:
        """With an unlisted category, a word keeps a part of speech on which its entries agree."""
        listed = self._entries.get(key, ())
        entry = category if category in listed else None
        if entry := entry or next((other for other in listed if unifies(other, category)), None):
            return self.meanings.get((key, entry), NO_MEANING)
        parts = {self.meanings.get((key, other), NO_MEANING).pos for other in listed}
        return Meaning(pos=parts.pop()) if len(parts) == 1 else NO_MEANING

    def __getitem__(self, word: str) -> Mapping[Category, float]:
        return self._entries[word_key(word)]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word_key(word) in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
