"""Which words a linguist should enter into the dictionary next."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from ccgctx._util.limits import short_enough
from ccgctx.decode.repair import missing_supertags
from ccgctx.formats import write_worksheet
from ccgctx.grammar.category import Category
from ccgctx.grammar.dictionary import word_key
from ccgctx.parser import Parser
from ccgctx.text.inputs import RawSentence, as_sentences

CANDIDATES = 3
_EXAMPLE_WORDS = 8  # long enough to show a word's use, short enough to read
# Where the parser leaves the dictionary it is right about a quarter of the time.
_TRUST_IN_UNLISTED = 0.25


class Suggestion(NamedTuple):
    word: str
    candidates: list[Category]
    """Likely categories that the dictionary lacks for the word, best first."""
    known: bool
    frequency: int
    gain: float
    """About how many tokens of the text an entry would set right."""
    example: str


class _Evidence:
    """What the parses say about one word."""

    def __init__(self) -> None:
        self.frequency = 0
        self.unlisted: Counter[Category] = Counter()
        self.examples: dict[Category, Sequence[str]] = {}

    def note(self, category: Category, tokens: Sequence[str]) -> None:
        self.unlisted[category] += 1
        kept = self.examples.get(category, tokens)
        self.examples[category] = min(kept, tokens, key=lambda s: abs(len(s) - _EXAMPLE_WORDS))


def suggest(
    parser: Parser,
    sentences: Iterable[RawSentence],
    count: int = 50,
    threads: int | None = None,
) -> list[Suggestion]:
    """The words of `sentences` whose entries would help most, best first.

    An unknown word gains by its frequency times the model's doubt about it. A known word gains
    where a parse gives it, or would need it to have, a category that the dictionary lacks.
    """
    dictionary = parser.dictionary
    evidence: defaultdict[str, _Evidence] = defaultdict(_Evidence)
    split = as_sentences(sentences, parser.split)
    for analysis in parser.parse_many(short_enough(each.words for each in split), threads):
        tokens, tags = analysis.derivation.words(), analysis.derivation.supertags()
        needed = (
            missing_supertags(parser.decoder(), analysis.sentence) if analysis.fallback else None
        )
        for index, (token, tag) in enumerate(zip(tokens, tags, strict=True)):
            word = dictionary.find(token) or word_key(token)
            tag = (needed or {}).get(index, tag)
            evidence[word].frequency += 1
            if tag not in dictionary.get(word, ()):
                evidence[word].note(tag, tokens)
    words = [word for word, seen in evidence.items() if seen.unlisted]
    distributions = parser.model.words.distributions(words)
    suggestions = []
    for row, word in enumerate(words):
        seen, known = evidence[word], word in dictionary
        likely = distributions.section(slice(row, row + 1))
        guessed = zip(likely.column.tolist(), likely.value.tolist(), strict=True)
        shares = Counter({parser.model.vocabulary.tags[tag]: share for tag, share in guessed})
        doubt = 1 - max(shares.values())
        gain = _TRUST_IN_UNLISTED * seen.unlisted.total() if known else seen.frequency * doubt
        shares.update(seen.unlisted)
        candidates = [tag for tag, _ in shares.most_common() if tag not in dictionary.get(word, ())]
        example = " ".join(seen.examples[candidates[0]])
        suggestions.append(
            Suggestion(word, candidates[:CANDIDATES], known, seen.frequency, gain, example)
        )
    return sorted(suggestions, key=lambda suggestion: -suggestion.gain)[:count]


def write_suggestions(
    suggestions: Iterable[Suggestion], stream: TextIO, delimiter: str = "\t"
) -> None:
    """A table whose `category` column is left for the linguist; it reads back as a dictionary."""
    rows = (
        (
            suggestion.word,
            "",
            "  ".join(map(str, suggestion.candidates)),
            "may lack a category" if suggestion.known else "unknown",
            suggestion.frequency,
            suggestion.example,
        )
        for suggestion in suggestions
    )
    write_worksheet(rows, stream, ("candidates", "reason", "frequency", "example"), delimiter)
