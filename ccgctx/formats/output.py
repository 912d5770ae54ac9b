"""Writing analyses in any format."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TextIO

from ccgctx._util.errors import InputError
from ccgctx.formats import auto, brackets, conllu, html, jsonl, prolog, supertags, text
from ccgctx.text.analysis import Analysis


class _Writer(NamedTuple):
    format: Callable[[Analysis], str]
    opening: str = ""
    closing: str = ""


_WRITERS = {
    "text": _Writer(text.format_text),
    "auto": _Writer(auto.format_auto),
    "conllu": _Writer(conllu.format_conllu),
    "jsonl": _Writer(jsonl.format_jsonl),
    "supertags": _Writer(supertags.format_supertags),
    "prolog": _Writer(prolog.format_prolog, prolog.OPENING),
    "brackets": _Writer(brackets.format_brackets),
    "html": _Writer(html.format_html, html.OPENING, html.CLOSING),
}
OUTPUT_FORMATS = tuple(_WRITERS)


def write_analyses(analyses: Iterable[Analysis], stream: TextIO, format: str = "text") -> None:
    """Write each analysis as soon as it arrives. `format` is one of `OUTPUT_FORMATS`."""
    if format not in _WRITERS:
        raise InputError(f"'{format}' is not an output format: {', '.join(OUTPUT_FORMATS)}")
    writer = _WRITERS[format]
    texts = map(writer.format, analyses)
    # The opening waits for the first analysis, so that unreadable input leaves no output.
    stream.write(writer.opening + next(texts, ""))
    for piece in texts:
        stream.write(piece)
    stream.write(writer.closing)
