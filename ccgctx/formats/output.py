"""Writing analyses in any format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TextIO

from ccgctx._util.errors import InputError
from ccgctx.formats import (
    auto,
    boxer,
    brackets,
    candc_xml,
    conllu,
    dependencies,
    html,
    jigg,
    jsonl,
    latex,
    logic,
    raw,
    supertags,
    text,
)
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.names import UniqueNames


class _Writer(NamedTuple):
    format: Callable[[Iterable[Analysis]], Iterator[str]]
    opening: str = ""
    closing: str = ""


def _each(format: Callable[[Analysis], str]) -> Callable[[Iterable[Analysis]], Iterator[str]]:
    """For a format in which a sentence's text does not depend on the sentences before it."""
    return lambda analyses: map(format, analyses)


_WRITERS = {
    "text": _Writer(_each(text.format_text)),
    "auto": _Writer(_each(auto.format_auto)),
    "conllu": _Writer(_each(conllu.format_conllu)),
    "ud": _Writer(_each(conllu.format_ud)),
    "jsonl": _Writer(_each(jsonl.format_jsonl)),
    "supertags": _Writer(_each(supertags.format_supertags)),
    "prolog": _Writer(boxer.format_prolog, boxer.OPENING),
    "brackets": _Writer(_each(brackets.format_brackets)),
    "html": _Writer(_each(html.format_html), html.OPENING, html.CLOSING),
    "dependencies": _Writer(_each(dependencies.format_dependencies)),
    "logic": _Writer(logic.format_logic),
    "jigg": _Writer(jigg.format_jigg, jigg.OPENING, jigg.CLOSING),
    "xml": _Writer(candc_xml.format_xml, candc_xml.OPENING, candc_xml.CLOSING),
    "latex": _Writer(_each(latex.format_latex), latex.OPENING, latex.CLOSING),
    "marked": _Writer(_each(raw.format_marked)),
    "tokens": _Writer(
        lambda analyses: (raw.format_tokens(each.sentence) for each in analyses if each.rank == 1)
    ),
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
    texts = writer.format(_uniquely_named(given))
    # The opening waits for the first analysis, so that unreadable input leaves no output.
    stream.write(writer.opening + next(texts, ""))
    for piece in texts:
        stream.write(piece)
    stream.write(writer.closing)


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
