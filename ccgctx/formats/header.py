"""The `ID=3 RANK=2 SCORE=-41.5 FALLBACK=deletion` fields that several formats put before a tree."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args
from urllib.parse import quote, unquote

from ccgctx._util.errors import InputError
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Fallback, Sentence

_FIELD = re.compile(r"\b([A-Za-z]+)=(\S+)")
_UNSAFE_IN_NAME = re.compile(r"[\s;()\\\x00-\x1f]|%(?=[0-9A-Fa-f]{2})|,$")
_SPELLING = re.compile(r"(\d{1,9}):([^,]+)")
_FALLBACKS = (None, *get_args(Fallback))


def format_header(analysis: Analysis, after_id: str = "", altered: Iterable[int] = ()) -> str:
    """`altered` counts from 1 the words that the format cannot hold; they are spelled out here."""
    text = f"ID={escape_name(analysis.id)}{after_id}"
    if analysis.rank != 1:
        text += f" RANK={analysis.rank}"
    if analysis.score is not None:
        text += f" SCORE={analysis.score:.4f}"
    if analysis.fallback:
        text += f" FALLBACK={analysis.fallback}"
    if analysis.unlisted:
        text += f" UNLISTED={','.join(map(str, analysis.unlisted))}"
    words = analysis.sentence.words
    if spellings := [f"{place}:{quote(words[place - 1], safe='')}" for place in altered]:
        text += f" SPELLING={','.join(spellings)}"
    return text


def escape_name(name: str, unsafe: re.Pattern[str] = _UNSAFE_IN_NAME) -> str:
    """As in a web address, a space is `%20`."""
    return unsafe.sub(lambda match: quote(match[0], safe=""), name)


def parse_header(line: str) -> dict[str, str]:
    """Our own fields, CCGbank's, or depccg's `ID=1, log probability=-3.2`."""
    return dict(_FIELD.findall(line))


def spelled_words(header: Mapping[str, str]) -> dict[int, str]:
    """The words that a header spells out, by their place from 1."""
    pairs = _SPELLING.findall(header.get("SPELLING", ""))
    return {int(place): unquote(word) for place, word in pairs}


def header_fields(header: Mapping[str, str], count: int, length: int) -> dict[str, Any]:
    """What a header says of a file's `count`-th sentence, as keywords for `Sentence`."""
    score = header.get("SCORE") or header.get("Prob") or header.get("probability")
    unlisted = header["UNLISTED"].split(",") if "UNLISTED" in header else ()
    fields = remarks(score, header.get("FALLBACK"), header.get("RANK", 1), unlisted, length)
    fields["id"] = unquote(header.get("ID", "").removesuffix(",")) or str(count)
    return fields


def remarks(
    score: str | float | None,
    fallback: str | None,
    rank: str | int,
    unlisted: Iterable[str | int],
    length: int,
) -> dict[str, Any]:
    """What a parser said of a sentence of `length` words, checked, as keywords for `Sentence`."""
    try:
        places = tuple(map(int, unlisted))
        if fallback not in _FALLBACKS or not all(0 < place <= length for place in places):
            raise ValueError
        number = None if score is None else float(score)
        return {"score": number, "fallback": fallback, "rank": int(rank), "unlisted": places}
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError("malformed score, rank, fallback or list of unlisted words") from error


def ranked(sentences: Iterable[tuple[Sentence, bool]]) -> Iterator[Sentence]:
    """Number the n-best lists of other parsers, which only repeat a sentence's name.

    Each sentence comes with whether we wrote it, in which case it has its rank already.
    """
    previous = None
    for sentence, is_ours in sentences:
        if (
            previous is not None
            and not is_ours
            and (sentence.id, sentence.words, sentence.rank) == (previous.id, previous.words, 1)
            and (sentence.score, sentence.derivation) != (previous.score, previous.derivation)
        ):
            sentence = replace(sentence, rank=previous.rank + 1)
        yield sentence
        previous = sentence
