"""The dictionary entries most worth adding or mending."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TextIO

from ccgctx.analysis.suggestion.evidence import Evidence, with_casings_merged
from ccgctx.analysis.suggestion.lookalikes import lookalikes
from ccgctx.analysis.suggestion.readings import readings
from ccgctx.formats.dictionary_output import write_worksheet
from ccgctx.grammar.category import Category
from ccgctx.grammar.patterns import NUMBER, is_numeral
from ccgctx.parser import Parser
from ccgctx.text.inputs import RawSentence

CANDIDATES = 3
UNKNOWN, LACKING, PATTERN = "unknown", "may lack a category", "pattern"
TRUST_IN_UNLISTED = 0.25
"""Where the parser leaves the dictionary, it is right about this often."""
LEAST_SHARE = 0.15
"""A rarer category does more harm than good as an entry, which looks as likely as the others."""
WRONG_MARGIN = 2
"""An entry is probably wrong if one unlisted category has over so many uses more than it has."""
_EXAMPLES = 8


class Suggestion(NamedTuple):
    word: str
    """Or a pattern."""
    candidates: list[Category]
    """Likely categories that the dictionary lacks for the word, best first."""
    known: bool
    frequency: int
    gain: float
    """About how many tokens of the text an entry would set right."""
    example: str
    """A sentence; for a pattern, some of its words."""
    reason: str = UNKNOWN
    doubted: Category | None = None
    """The entry that is probably wrong."""


def suggest(
    parser: Parser,
    sentences: Iterable[RawSentence],
    count: int = 50,
    threads: int | None = None,
) -> list[Suggestion]:
    """The words and patterns whose entries would help most with `sentences`, best first.

    An unknown word gains by the doubt about its tokens. A listed word gains where the parses give
    it, or would need it to have, a category that the dictionary lacks.
    """
    dictionary = parser.dictionary
    evidence = Evidence.of_words(readings(parser, sentences, threads))
    listed = {word: seen for word, seen in evidence.items() if word in dictionary}
    unlisted = with_casings_merged(
        {word: seen for word, seen in evidence.items() if word not in dictionary}
    )
    unknown = {word: seen for word, seen in unlisted.items() if not dictionary.match(word)}
    patterns = list(_patterns(unknown))
    if any(each.word == NUMBER for each in patterns):  # one numeral is used much like another
        unlisted = {word: seen for word, seen in unlisted.items() if not is_numeral(word)}
    suggestions = [
        *patterns,
        *_new_words(parser, unlisted),
        *_listed_words(parser, listed),
    ]
    return sorted(suggestions, key=lambda suggestion: -suggestion.gain)[:count]


def _patterns(unknown: Mapping[str, Evidence]) -> Iterator[Suggestion]:
    for pattern, words, gain in lookalikes(unknown):
        uses = sum((unknown[word].uses for word in words), Counter[Category]())
        commonest = sorted(words, key=lambda word: -unknown[word].uses.total())[:_EXAMPLES]
        candidates = [tag for tag, _ in uses.most_common(CANDIDATES)]
        reason = f"{PATTERN} for {len(words):,} words"
        yield Suggestion(
            pattern, candidates, False, uses.total(), gain, " ".join(commonest), reason
        )


def _new_words(parser: Parser, unlisted: Mapping[str, Evidence]) -> Iterator[Suggestion]:
    distributions, tags = (
        parser.model.words.distributions(list(unlisted)),
        parser.model.vocabulary.tags,
    )
    for row, (word, seen) in enumerate(unlisted.items()):
        likely = distributions.section(slice(row, row + 1))
        # The guess only breaks ties between the categories of the parses.
        shares = Counter(
            dict(zip(map(tags.__getitem__, likely.column), likely.value.tolist(), strict=True))
        )
        shares.update(seen.uses)
        candidates = [tag for tag, _ in shares.most_common(CANDIDATES)]
        example = " ".join(seen.examples[candidates[0]])
        yield Suggestion(word, candidates, False, seen.uses.total(), seen.doubt, example)


def _listed_words(parser: Parser, listed: Mapping[str, Evidence]) -> Iterator[Suggestion]:
    for word, seen in listed.items():
        entries, frequency = parser.dictionary[word], seen.uses.total()
        rivals = [tag for tag, _ in seen.uses.most_common() if tag not in entries][:CANDIDATES]
        if not rivals or (uses := seen.uses[rivals[0]]) < LEAST_SHARE * frequency:
            continue
        example = " ".join(seen.examples[rivals[0]])
        found = Suggestion(
            word, rivals, True, frequency, TRUST_IN_UNLISTED * uses, example, LACKING
        )
        least_used = min(entries, key=seen.uses.__getitem__)
        if uses > seen.uses[least_used] + WRONG_MARGIN:
            reason = f"{least_used} is probably wrong"
            found = found._replace(gain=uses, reason=reason, doubted=least_used)
        yield found


def write_suggestions(
    suggestions: Iterable[Suggestion], stream: TextIO, delimiter: str = "\t"
) -> None:
    """A table whose `category` column is left for the linguist; it reads back as a dictionary."""
    rows = (
        (
            each.word,
            "",
            "  ".join(map(str, each.candidates)),
            each.reason,
            each.frequency,
            each.example,
        )
        for each in suggestions
    )
    write_worksheet(rows, stream, ("candidates", "reason", "frequency", "example"), delimiter)
