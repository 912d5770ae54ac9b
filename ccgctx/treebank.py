"""Reading any treebank: a file, a folder or standard input, in whichever format."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines, StrPath
from ccgctx.formats.auto import parse_auto
from ccgctx.formats.conllu import parse_conllu
from ccgctx.formats.jsonl import parse_jsonl
from ccgctx.formats.layers import layer_names, parse_layers
from ccgctx.formats.prolog import parse_prolog
from ccgctx.formats.supertags import parse_supertags
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Annotated, Sentence

_TREE_PARSERS = {"auto": parse_auto, "prolog": parse_prolog, "jsonl": parse_jsonl}
_TAG_PARSERS = {"supertags": parse_supertags, "layers": parse_layers}
TREEBANK_FORMATS = (*_TREE_PARSERS, "conllu", *_TAG_PARSERS)

_ENDINGS = {
    "auto": (".auto",),
    "prolog": (".pl", ".pro", ".pro.txt", ".prolog", ".parse.tags"),
    "jsonl": (".jsonl",),
    "conllu": (".conllu",),
    "supertags": (".stagged", ".supertags"),
}
_FIRST_LINES = {
    "auto": r"ID=|\(<[TL] ",
    "prolog": r"% |:- |ccg\(",
    "jsonl": r'\{\s*"',
    "conllu": r"\d[-.\d]*(\t[^\t]*){9}",
    "supertags": r"\S+\|\S",
}
_LINES_TO_RECOGNISE = 200


def read_treebank(
    path: StrPath | None,
    format: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> Iterator[Analysis]:
    """The derivations in a file or folder; `None` is standard input.

    `format` is one of `TREEBANK_FORMATS`; without it the file's name decides, or else its first
    lines. CoNLL-U is converted to derivations, and `left_out` counts, by reason, the sentences
    that could not be; without it, leaving any out is a warning.
    """
    for lines, kind in _sources(path, format, encoding):
        with lines.located():
            if kind in _TAG_PARSERS:
                raise InputError("this file holds supertags but no derivations", lines.name)
            yield from _derivations(lines, kind, left_out)


def read_sentences(
    path: StrPath | None, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[Sentence]:
    """The words of any treebank, with the supertags and heads that it has.

    CoNLL-U keeps its own heads; those of a derivation come from the head rule.
    """
    for lines, kind in _sources(path, format, encoding):
        with lines.located():
            yield from _sentences(lines, kind)


def read_supertagged(
    *paths: StrPath | None,
    format: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> Iterator[Sentence]:
    """As `read_sentences`, but dependency treebanks are converted, so that all have supertags."""
    for path in paths:
        for lines, kind in _sources(path, format, encoding):
            with lines.located():
                if kind == "conllu" and not _is_supertagged(lines):
                    for analysis in _derivations(lines, kind, left_out):
                        yield Sentence.of(analysis, lines.name)
                else:
                    yield from _sentences(lines, kind)


def extract_dictionary(
    sentences: Iterable[Annotated], tokens: int | None = None, *, counts: bool = False
) -> Dictionary:
    """Every word and supertag pair in as many whole sentences as fit in `tokens` tokens."""
    dictionary = Dictionary()
    seen = 0
    for sentence in map(Sentence.of, sentences):
        if sentence.rank != 1:
            continue
        seen += len(sentence.words)
        if tokens is not None and seen > tokens:
            break
        try:
            if sentence.supertags is None:
                raise InputError("this sentence has no supertags")
            for word, supertag in zip(sentence.words, sentence.supertags, strict=True):
                dictionary.add(word, supertag, int(counts))
        except InputError as error:
            raise InputError(error.reason, sentence.path, sentence.line) from error
    if not dictionary:
        limit = f" within {tokens:,} tokens" if seen else ""
        raise InputError(f"no sentence{limit} to make a dictionary from")
    return dictionary


def _derivations(lines: Lines, kind: str, left_out: Counter[str] | None) -> Iterator[Analysis]:
    if kind != "conllu":
        return _ranked(_TREE_PARSERS[kind](lines))
    from ccgctx.ud import convert

    conversion = convert(sentence for sentence in parse_conllu(lines) if sentence.rank == 1)
    if conversion.left_out and not conversion.analyses:
        raise InputError(conversion.summary(), lines.name)
    if left_out is not None:
        left_out.update(sentence.reason for sentence in conversion.left_out)
    elif conversion.left_out:
        warnings.warn(f"{lines.name}: {conversion.summary()}", stacklevel=3)
    return iter(conversion.analyses)


def _sentences(lines: Lines, kind: str) -> Iterator[Sentence]:
    if kind == "conllu":
        return (sentence.flat(lines.name) for sentence in parse_conllu(lines))
    if kind in _TAG_PARSERS:
        return _TAG_PARSERS[kind](lines)
    return (Sentence.of(analysis, lines.name) for analysis in _derivations(lines, kind, None))


def _is_supertagged(lines: Lines) -> bool:
    return any(re.search(r"[\t|]Supertag=", line) for line in lines.peek(_LINES_TO_RECOGNISE))


def _ranked(analyses: Iterator[Analysis]) -> Iterator[Analysis]:
    """Other parsers mark an n-best list only by repeating the sentence's identifier."""
    previous = None
    for analysis in analyses:
        if (
            previous is not None
            and (analysis.id, analysis.rank) == (previous.id, 1)
            and analysis.derivation.words() == previous.derivation.words()
        ):
            analysis = replace(analysis, rank=previous.rank + 1)
        yield analysis
        previous = analysis


def _sources(
    path: StrPath | None, format: str | None, encoding: str
) -> Iterator[tuple[Lines, str]]:
    if format is not None and format not in TREEBANK_FORMATS:
        raise InputError(f"'{format}' is not a treebank format: {', '.join(TREEBANK_FORMATS)}")
    files = _files_under(Path(path), format) if path and Path(path).is_dir() else [path]
    for file in files:
        lines = Lines(file, encoding)
        yield lines, format or _format_by_name(lines.name) or _format_by_content(lines)


def _files_under(folder: Path, format: str | None) -> list[StrPath | None]:
    by_format: dict[str | None, list[StrPath | None]] = {}
    for file in sorted(folder.rglob("*"), key=_natural_order):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_file() and not is_hidden:
            is_conll = file.name.lower().removesuffix(".gz").endswith(".conll")
            kind = "conll" if is_conll else _format_by_name(file.name)
            by_format.setdefault(kind, []).append(file)
    if format is not None:
        files = by_format.get(format) or by_format.get("conll") or by_format.get(None)
    else:
        by_format.pop(None, None)
        if len(by_format) > 1:
            kinds = " and ".join(sorted(map(str, by_format)))
            raise InputError(f"holds both {kinds} files; name the files or the format", folder)
        files = next(iter(by_format.values()), None)
    if not files:
        raise InputError("no treebank files in this folder; name the files or the format", folder)
    return files


def _natural_order(file: Path) -> list[str]:
    """Sorts `2.auto` before `10.auto`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in file.parts]


def _format_by_name(name: str) -> str | None:
    name = name.lower().removesuffix(".gz")
    return next((kind for kind, endings in _ENDINGS.items() if name.endswith(endings)), None)


def _format_by_content(lines: Lines) -> str:
    for line in map(str.strip, lines.peek(_LINES_TO_RECOGNISE)):
        if layer_names(line):
            return "layers"
        if line and not re.match(r"#[^|\s]*(\s|$)", line):
            for kind, pattern in _FIRST_LINES.items():
                if re.match(pattern, line):
                    return kind
            raise InputError(
                f"not a treebank in a known format ({', '.join(TREEBANK_FORMATS)})", lines.name
            )
    return "auto"  # blank lines and comments, of which this reader makes nothing
