"""Logical forms, one a line, as `nltk.sem.logic` reads them."""

from collections.abc import Iterable, Iterator

from ccgctx._util.errors import InputError, warn
from ccgctx.semantics.forms import form_and_text
from ccgctx.text.analysis import Analysis

_MOST_NAMED = 10


def format_logic(analyses: Iterable[Analysis]) -> Iterator[str]:
    """A sentence whose form is refused gets an empty line; the error comes after the others."""
    refused: list[str] = []
    reason = ""
    fallbacks: list[str] = []
    for analysis in analyses:
        if analysis.fallback:
            fallbacks.append(analysis.id)
        try:
            yield form_and_text(analysis)[1] + "\n"
        except InputError as error:
            refused.append(analysis.id)
            reason = reason or error.reason
            yield "\n"
    if fallbacks:  # the format has no place to say so
        warn(f"{_named(fallbacks)}: no complete parse, so the formula is only an approximation")
    if refused:
        raise InputError(f"{_named(refused)}: {reason}")


def _named(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return f"sentence{'s' * (len(names) > 1)} {', '.join(names[:_MOST_NAMED])}{more}"
