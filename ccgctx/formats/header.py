"""The `ID=3 RANK=2 SCORE=-41.5 FALLBACK=deletion` fields that several formats put before a tree."""

import re
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx.text.analysis import Analysis, Fallback

_FIELD = re.compile(r"\b(ID|RANK|SCORE|FALLBACK|Prob|probability)=(\S+)")
_FALLBACKS: dict[str | None, Fallback | None] = {
    None: None,
    "deletion": "deletion",
    "fragments": "fragments",
}


class Header(NamedTuple):
    """The fields of `Analysis` that follow the derivation, in its order."""

    id: str
    score: float | None = None
    fallback: Fallback | None = None
    rank: int = 1


def format_header(analysis: Analysis, after_id: str = "") -> str:
    text = f"ID={'_'.join(analysis.id.split())}{after_id}"
    if analysis.rank != 1:
        text += f" RANK={analysis.rank}"
    if analysis.score is not None:
        text += f" SCORE={analysis.score:.4f}"
    if analysis.fallback:
        text += f" FALLBACK={analysis.fallback}"
    return text


def parse_header(line: str) -> Header:
    """Read our own fields, CCGbank's, or depccg's `ID=1, Prob=-3.2`."""
    fields = dict(_FIELD.findall(line))
    score = fields.get("SCORE") or fields.get("Prob") or fields.get("probability")
    name = fields.get("ID", "").removesuffix(",")
    return make_header(name, score, fields.get("FALLBACK"), fields.get("RANK", 1))


def make_header(
    name: str, score: str | float | None, fallback: str | None, rank: str | int
) -> Header:
    try:
        number = None if score is None else float(score)
        return Header(name, number, _FALLBACKS[fallback], int(rank))
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError("malformed score, rank or fallback") from error
