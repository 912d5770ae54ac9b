"""The sentences most worth correcting."""

import heapq
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from ccgctx.analysis.suggestion.readings import Reading, readings
from ccgctx.formats.raw import format_plain
from ccgctx.parser import Parser
from ccgctx.text.analysis import Analysis
from ccgctx.text.inputs import RawSentence

FREQUENCY_POWER = 0.25
"""Of a word's frequency, by which a lesson about it is weighed."""
SENTENCE_COST = 1.0
"""Of taking up a sentence, beside that of one correction."""


def suggest_sentences(
    parser: Parser,
    sentences: Iterable[RawSentence],
    count: int = 50,
    threads: int | None = None,
) -> list[Analysis]:
    """The parses that would teach most for the corrections that they need, best first.

    Sentences that have corrections already are not offered again, and neither are their copies.
    """
    read = list(readings(parser, sentences, threads))
    frequency = Counter(word for each in read for word in each.words)
    done = {tuple(each.words) for each in read if each.sentence.is_constrained}
    checked = Counter(word for words in done for word in words)

    def worth(reading: Reading) -> float:
        # A word teaches less each time that it is checked.
        lessons = {
            word: doubt * frequency[word] ** FREQUENCY_POWER / (1 + checked[word])
            for word, doubt in zip(reading.words, reading.doubts, strict=True)
        }
        return float(sum(lessons.values()) / (sum(reading.doubts) + SENTENCE_COST))

    # Worths only fall, so a sentence whose fresh worth still leads the heap is the best.
    heap = sorted((-worth(reading), place) for place, reading in enumerate(read))
    chosen: list[RawSentence] = []
    while heap and len(chosen) < count:
        _, place = heapq.heappop(heap)
        reading = read[place]
        if tuple(reading.words) in done:
            continue
        if heap and (fresh := (-worth(reading), place)) > heap[0]:
            heapq.heappush(heap, fresh)
        else:
            chosen.append(reading.sentence)
            done.add(tuple(reading.words))
            checked.update(reading.words)
    # Parsing these again costs less than keeping every derivation of a long text.
    return list(parser.parse_many(chosen, threads))


def write_sentences(analyses: Iterable[Analysis], stream: TextIO) -> None:
    """Their text, in which to type corrections."""
    stream.writelines(format_plain(analysis.sentence) for analysis in analyses)
