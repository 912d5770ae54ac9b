"""Writing analyses in any format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple, TextIO

from ccgctx._util.errors import InputError
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.names import UniqueNames


class _Writer(NamedTuple):
    """By name, since importing every format would slow each command's start."""

    module: str
    """Of this package. Its `OPENING` and `CLOSING`, if it has them, enclose the output."""
    function: str
    """From an analysis to its text."""
    takes_all: bool = False
    """The function takes all the analyses, since the text of each depends on those before it."""


_WRITERS = {
    "text": _Writer("text", "format_text"),
    "auto": _Writer("auto", "format_auto"),
    "conllu": _Writer("conllu", "format_conllu"),
    "ud": _Writer("conllu", "format_ud"),
    "jsonl": _Writer("jsonl", "format_jsonl"),
    "supertags": _Writer("supertags", "format_supertags"),
    "prolog": _Writer("boxer", "format_prolog", takes_all=True),
    "brackets": _Writer("brackets", "format_brackets"),
    "html": _Writer("html", "format_html"),
    "dependencies": _Writer("dependencies", "format_dependencies"),
    "logic": _Writer("logic", "format_logic", takes_all=True),
    "jigg": _Writer("jigg", "format_jigg", takes_all=True),
    "xml": _Writer("candc_xml", "format_xml", takes_all=True),
    "latex": _Writer("latex", "format_latex"),
    "marked": _Writer("raw", "format_marked"),
    "tokens": _Writer("raw", "format_analysis_tokens"),
}
OUTPUT_FORMATS = tuple(_WRITERS)


def write_analyses(
    analyses: Iterable[Analysis | Derivation], stream: TextIO, format: str = "text"
) -> None:
    """Write each analysis as soon as it arrives. `format` is one of `OUTPUT_FORMATS`."""
    if format not in _WRITERS:
        raise InputError(f"'{format}' is not an output format: {', '.join(OUTPUT_FORMATS)}")
    if isinstance(analyses, Analysis | Derivation):
        raise InputError("write_analyses takes a list of analyses; put a single one in brackets")
    writer = _WRITERS[format]
    given = (Analysis(each) if isinstance(each, Derivation) else each for each in analyses)
    module = import_module(f"{__package__}.{writer.module}")
    function, named = getattr(module, writer.function), _uniquely_named(given)
    texts: Iterator[str] = function(named) if writer.takes_all else map(function, named)
    # The opening waits for the first analysis, so that unreadable input leaves no output.
    stream.write(getattr(module, "OPENING", "") + next(texts, ""))
    for piece in texts:
        stream.write(piece)
    stream.write(getattr(module, "CLOSING", ""))


def _uniquely_named(analyses: Iterable[Analysis]) -> Iterator[Analysis]:
    """A sentence without a name is named by its place. An n-best list shares one name."""
    names = UniqueNames()
    place = 0
    given = name = None
    for analysis in analyses:
        if analysis.rank == 1 or analysis.sentence.id != given:
            place += 1
            given = analysis.sentence.id
            name = names.claim(given or str(place))
        if name and name != analysis.id:
            analysis = replace(analysis, sentence=replace(analysis.sentence, id=name))
        yield analysis
