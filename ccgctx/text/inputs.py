"""The forms in which the Python API takes sentences, and the `Sentence` that each becomes."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.text.analysis import Analysis
from ccgctx.text.bracketed import Bracketed
from ccgctx.text.sentence import Sentence

RawSentence = str | Sequence[str] | tuple[int, Sequence[str]] | Bracketed | Sentence | Analysis
"""Text to split; tokens; a line number and tokens, as from `read_text`; or a sentence read."""
Split = Callable[[str], list[str]]


def as_sentence(given: RawSentence, split: Split, place: int | None = None) -> Sentence:
    """`place` is the name and line of a sentence that has none of its own."""
    name = "" if place is None else str(place)
    match given:
        case str():
            return Sentence(split(given), id=name, text=given, line=place)
        case Analysis():
            return as_sentence(given.sentence, split, place)
        case Sentence():
            _check_shape(given)
            sentence = given if given.id else replace(given, id=name, line=given.line or place)
        case Bracketed():
            sentence = Sentence(
                given.tokens, id=name, spans=given.spans, corrections=given.corrections, line=place
            )
        case (int(number), list(tokens)):
            sentence = Sentence(tokens, id=str(number), line=number)
        case _:
            items = list(given) if isinstance(given, Iterable) else [given]
            sentence = Sentence(items, id=name, line=place)  # type: ignore[arg-type]
    try:
        if not all(map(str.strip, sentence.words)):
            raise InputError("a token is empty", sentence.path, sentence.line)
    except TypeError:
        raise InputError("a sentence must be a string or a list of strings", line=place) from None
    return sentence


def _check_shape(sentence: Sentence) -> None:
    refuse_text(sentence.words, "a Sentence's words are a list; parse takes text as it is")
    if sentence.is_constrained:
        Bracketed(list(sentence.words), list(sentence.spans), sentence.corrections)
    for name, values in sentence.columns.items():
        if len(values) != len(sentence.words):
            reason = f"column '{name}' has {len(values)} values for {len(sentence.words)} words"
            raise InputError(reason, sentence.path, sentence.line)
        cells = "".join(values)
        if "\t" in cells or "\n" in cells or "\r" in cells:
            reason = f"column '{name}' holds a tab or a line break"
            raise InputError(reason, sentence.path, sentence.line)


def as_sentences(given: Iterable[RawSentence], split: Split) -> Iterator[Sentence]:
    """Each is named by its place, unless it has a name. Blank lines are skipped, as in a file."""
    refuse_text(given, "sentences must be a list of sentences; read_text reads a file of them")
    sentences = (as_sentence(each, split, place) for place, each in enumerate(given, 1))
    return (sentence for sentence in sentences if sentence.words)


def refuse_text(data: object, advice: str) -> None:
    """A string is iterable, so one passed for a collection would be read letter by letter."""
    if isinstance(data, str | os.PathLike):
        raise InputError(advice)


def check_length(sentence: Sentence) -> None:
    length = len(sentence.words)
    if not length:
        raise InputError("an empty sentence", sentence.path, sentence.line)
    if length > MAX_SENTENCE_TOKENS:
        reason = f"{length:,} tokens, but a sentence may have {MAX_SENTENCE_TOKENS} at most"
        raise InputError(reason, sentence.path, sentence.line)
