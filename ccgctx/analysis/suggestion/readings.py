"""A text as the parser reads it, with its doubt about each word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ccgctx._util.limits import short_enough
from ccgctx.decode.repair import missing_supertags
from ccgctx.grammar.category import Category
from ccgctx.parser import Parser
from ccgctx.text.analysis import Analysis
from ccgctx.text.inputs import RawSentence, as_sentences
from ccgctx.text.sentence import Sentence
from ccgctx.text.vocabulary import Text

_BLOCK_SENTENCES = 2_000


class Reading(NamedTuple):
    sentence: Sentence
    words: list[str]
    """As the dictionary spells them, where it has them."""
    supertags: list[Category]
    """The parse's; but a word that forced a fallback has the one that it would need."""
    doubts: list[float]
    """One minus each supertag's probability for its word."""


def readings(
    parser: Parser, sentences: Iterable[RawSentence], threads: int | None
) -> Iterator[Reading]:
    given = short_enough(as_sentences(sentences, parser.split), lambda each: len(each.words))
    analyses = parser.parse_many(given, threads)
    while block := list(islice(analyses, _BLOCK_SENTENCES)):
        yield from _read(parser, block)


def _read(parser: Parser, analyses: Sequence[Analysis]) -> Iterator[Reading]:
    dictionary, number = parser.dictionary, parser.model.tables.number
    text = Text.of([each.sentence.words for each in analyses], dictionary.spelling)
    supertags = [_supertags(parser, each) for each in analyses]
    columns = np.array([number[tag] for tag in chain.from_iterable(supertags)], dtype=np.int32)
    distributions = parser.model.words.distributions(text.words)
    found = distributions.find(text.token_word, columns)
    doubts = np.where(found < 0, 1, 1 - distributions.value[found]).tolist()
    spellings = [dictionary.find(word) or word for word in text.words]
    words = [spellings[word] for word in text.token_word.tolist()]
    for analysis, tags, start in zip(analyses, supertags, text.token_start.tolist(), strict=False):
        tokens = slice(start, start + len(tags))
        yield Reading(analysis.sentence, words[tokens], tags, doubts[tokens])


def _supertags(parser: Parser, analysis: Analysis) -> list[Category]:
    needed = analysis.fallback and missing_supertags(parser.decoder(), analysis.sentence)
    tags = analysis.derivation.supertags()
    return [needed.get(place, tag) for place, tag in enumerate(tags)] if needed else list(tags)
