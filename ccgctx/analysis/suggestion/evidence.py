"""What the parses say about a word."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ccgctx.analysis.suggestion.readings import Reading
from ccgctx.grammar.category import Category

_EXAMPLE_WORDS = 8  # long enough to show a word's use, short enough to read


@dataclass
class Evidence:
    uses: Counter[Category] = field(default_factory=Counter)
    doubt: float = 0
    """Summed over the tokens, as a guess at how many are wrong."""
    examples: dict[Category, Sequence[str]] = field(default_factory=dict)
    is_inside: bool = False
    """Whether it ever stands after a sentence's first word."""

    @classmethod
    def of_words(cls, readings: Iterable[Reading]) -> dict[str, Evidence]:
        evidence: defaultdict[str, Evidence] = defaultdict(cls)
        for sentence, words, supertags, doubts in readings:
            tokens = sentence.words
            for place, (word, tag, doubt) in enumerate(zip(words, supertags, doubts, strict=True)):
                seen = evidence[word]
                seen.uses[tag] += 1
                seen.doubt += doubt
                seen.is_inside |= place > 0
                kept = seen.examples.setdefault(tag, tokens)
                if abs(len(tokens) - _EXAMPLE_WORDS) < abs(len(kept) - _EXAMPLE_WORDS):
                    seen.examples[tag] = tokens
        return dict(evidence)

    def add(self, other: Evidence) -> None:
        self.uses.update(other.uses)
        self.doubt += other.doubt
        self.examples = other.examples | self.examples


def with_casings_merged(unlisted: Mapping[str, Evidence]) -> dict[str, Evidence]:
    """An entry for `he` will serve `He` too."""
    merged = dict(unlisted)
    for word in unlisted:
        if word.lower() != word and word.lower() in merged:
            merged[word.lower()].add(merged.pop(word))
    return merged
