"""Unknown words that one pattern could stand for."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ccgctx.analysis.suggestion.evidence import Evidence
from ccgctx.grammar.category import Category
from ccgctx.grammar.patterns import CAPITALISED, NUMBER, is_numeral, is_pattern

LEAST_WORDS = 8
"""Fewer words may share some letters by chance."""
AFFIX_LENGTHS = range(1, 6)
LEAST_CONTRAST = 0.15
"""The share of a group's words that must be parsed unlike unknown words in general."""
WORTH = 0.6
"""The share of its words' errors that a pattern mends, beside an entry for each word."""


class Group(NamedTuple):
    pattern: str
    words: list[str]
    gain: float


def lookalikes(unknown: Mapping[str, Evidence]) -> Iterator[Group]:
    """Numerals, capitalised words, then affixes. No word is in two groups."""
    waiting = dict(unknown)

    def taken(pattern: str, words: list[str], contrast: float = 1) -> Group:
        return Group(
            pattern, words, WORTH * contrast * sum(waiting.pop(word).doubt for word in words)
        )

    if len(numerals := list(filter(is_numeral, waiting))) > 1:
        yield taken(NUMBER, numerals)
    capitalised = [word for word in waiting if word[0].istitle()]
    names = [word for word in capitalised if waiting[word].is_inside]
    if len(names) >= LEAST_WORDS:
        yield taken(CAPITALISED, names)

    members: defaultdict[str, list[str]] = defaultdict(list)
    for word in waiting.keys() - capitalised:
        for pattern in _affixes(word):
            members[pattern].append(word)
    usual = _shares([waiting[word] for word in waiting if not word[0].istitle()])

    def weighed(pattern: str) -> tuple[float, str, float]:
        """Ordered for a heap, best first. A group that is not worth offering weighs nothing."""
        words = members[pattern] = sorted(word for word in members[pattern] if word in waiting)
        if len(words) < LEAST_WORDS:
            return 0, pattern, 0
        shares = _shares([waiting[word] for word in words])
        # A small group differs from the rest by chance.
        contrast = max(share - usual[tag] for tag, share in shares.items()) - 1 / len(words) ** 0.5
        doubt = sum(waiting[word].doubt for word in words)
        return -doubt * contrast**2 * (contrast >= LEAST_CONTRAST), pattern, contrast

    heap = sorted(filter(lambda each: each[0], map(weighed, members)))
    while heap:
        _, pattern, _ = stale = heapq.heappop(heap)
        weight, _, contrast = fresh = weighed(pattern)
        if fresh == stale:
            yield taken(pattern, members[pattern], contrast)
        elif weight:
            heapq.heappush(heap, fresh)


def _affixes(word: str) -> Iterator[str]:
    """Those that leave a stem at least as long, or of three letters."""
    for length in AFFIX_LENGTHS:
        if len(word) - length >= min(length, 3):
            for pattern in f"<*{word[-length:]}>", f"<{word[:length]}*>":
                if is_pattern(pattern):
                    yield pattern.casefold()


def _shares(group: list[Evidence]) -> Counter[Category]:
    """Of each supertag, with every word counting once."""
    shares: Counter[Category] = Counter()
    for seen in group:
        total = seen.uses.total() * len(group)
        shares.update({tag: uses / total for tag, uses in seen.uses.items()})
    return shares
