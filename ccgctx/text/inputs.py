"""The forms in which the Python API takes sentences."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.formats.bracketed_text import Bracketed

Numbered = tuple[int, Sequence[str]]
"""A line number and its tokens, as `read_text` gives them."""
RawSentence = str | Sequence[str] | Numbered | Bracketed
Split = Callable[[str], list[str]]


def tokens_of(sentence: RawSentence, split: Split, line: int | None = None) -> list[str]:
    match sentence:
        case str():
            return split(sentence)
        case Bracketed(tokens) | (int(), list(tokens)):
            pass
        case _:
            tokens = list(sentence) if isinstance(sentence, Iterable) else [sentence]
    try:
        if not all(map(str.strip, tokens)):
            raise InputError("a token is empty", line=line)
    except TypeError:
        raise InputError("a sentence must be a string or a list of strings", line=line) from None
    return tokens


def numbered(sentences: Iterable[RawSentence]) -> Iterator[tuple[int, RawSentence]]:
    """Each sentence with its own line number if it has one, and otherwise its place."""
    refuse_text(sentences, "sentences must be a list of sentences; read_text reads a file of them")
    return (
        (sentence[0], sentence)
        if isinstance(sentence, tuple) and sentence and isinstance(sentence[0], int)
        else (place, sentence)
        for place, sentence in enumerate(sentences, 1)
    )


def refuse_text(data: object, advice: str) -> None:
    """A string is iterable, so one passed for a collection would be read letter by letter."""
    if isinstance(data, str | os.PathLike):
        raise InputError(advice)


def check_length(tokens: Sequence[str], line: int | None = None) -> None:
    if not tokens:
        raise InputError("an empty sentence", line=line)
    if len(tokens) > MAX_SENTENCE_TOKENS:
        reason = f"{len(tokens):,} tokens, but a sentence may have {MAX_SENTENCE_TOKENS} at most"
        raise InputError(reason, line=line)
