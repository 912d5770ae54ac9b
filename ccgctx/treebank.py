"""Reading any treebank or text: a file, a folder or standard input, in whichever format."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TextIO

from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import Lines, StrPath, display_name, is_standard
from ccgctx.formats.folders import treebank_files
from ccgctx.formats.output import write_analyses
from ccgctx.formats.raw import format_tokens, parse_text
from ccgctx.formats.recognition import (
    LINES_TO_RECOGNISE,
    ahead,
    format_by_content,
    format_by_name,
    is_markup,
)
from ccgctx.formats.tagged import tagged_format
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.text.analysis import Analysis, Annotated, annotated_sentence
from ccgctx.text.inputs import Split
from ccgctx.text.names import UniqueNames
from ccgctx.text.sentence import Sentence

# Format -> the module of `formats` that has `parse_<format>`, imported only when it is needed.
_TREEBANK_READERS = {
    "auto": "auto",
    "prolog": "prolog",
    "jsonl": "jsonl",
    "brackets": "brackets",
    "conllu": "conllu",
    "supertags": "supertags",
    "layers": "layers",
    "xml": "candc_xml",
    "jigg": "jigg",
}
_TAGGED_READERS = {"tagged": "tagged", "vertical": "tagged", "penn": "tagged"}
TREEBANK_FORMATS = tuple(_TREEBANK_READERS)
INPUT_FORMATS = ("text", *_TAGGED_READERS, *TREEBANK_FORMATS)
_FAILED = "the parser that wrote the file found no parse"


def read_input(
    path: StrPath | None,
    tokenizer: Split | None = None,
    encoding: str = "utf-8",
    *,
    brackets: bool = False,
    paragraphs: bool = False,
    format: str | None = None,
) -> Iterator[Sentence]:
    """The sentences to parse or to train on, from raw or tagged text or from any treebank.

    Text is a sentence a line or, with `paragraphs`, running text. It is split by `tokenizer` or
    else on whitespace; with `brackets`, `[[` and `]]` in it mark corrections. A treebank's
    sentences keep their words, names and annotation.
    `format` is one of `INPUT_FORMATS`; without it the first lines decide. `None` is standard input.
    """
    if _is_folder(path) or format not in (None, "text", *_TAGGED_READERS):
        sentences = _read(path, format, encoding)
    else:
        lines = Lines(path, encoding)
        kind = format or _text_or_treebank(lines)
        if kind == "text":
            with lines.located():
                yield from parse_text(lines, tokenizer or str.split, brackets, paragraphs)
            return
        sentences = _parse(lines, kind)
    failures: Counter[str] = Counter()
    for sentence in sentences:
        if not sentence.words:
            failures[_FAILED] += 1
        elif sentence.rank == 1:
            yield sentence
    _warn(path, failures)


def read_text(
    path: StrPath | None, tokenizer: Split | None = None, encoding: str = "utf-8"
) -> Iterator[tuple[int, list[str]]]:
    """The line number and tokens of each sentence that `read_input` finds."""
    for sentence in read_input(path, tokenizer, encoding):
        yield sentence.line or 1, list(sentence.words)


def read_treebank(
    path: StrPath | None,
    format: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> Iterator[Analysis]:
    """The derivations in a file or folder; `None` is standard input.

    `format` is one of `TREEBANK_FORMATS`; without it the file's name decides, or else its first
    lines. Dependency trees are converted. `left_out` counts, by reason, the sentences that give no
    derivation; without it, leaving any out is a warning.
    """
    for found in _as_ccg(path, format, encoding, left_out):
        if isinstance(found, Analysis):
            yield found
        elif found.derivation is not None:
            yield Analysis.of(found)
        else:
            reason = "this file holds supertags but no derivations"
            if found.heads is not None:
                reason = "this sentence has no derivation that agrees with its supertags and heads"
            advice = "dictionary and score can read it, and parse gives it new derivations"
            raise InputError(f"{reason}; {advice}", found.path, found.line)


def read_sentences(
    path: StrPath | None, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[Sentence]:
    """The sentences of any treebank, with the supertags and heads that it has.

    A dependency treebank keeps its own heads; those of a derivation come from the head rule.
    Where another parser marked a failure, there is a sentence that has `failed`.
    """
    return map(annotated_sentence, _read(path, format, encoding))


def read_supertagged(
    *paths: StrPath | None,
    format: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> Iterator[Sentence]:
    """As `read_sentences`, but dependency treebanks are converted, so that all have supertags."""
    for path in paths:
        yield from map(annotated_sentence, _as_ccg(path, format, encoding, left_out))


def convert_treebank(
    path: StrPath | None,
    stream: TextIO,
    output_format: str = "text",
    format: str | None = None,
    encoding: str = "utf-8",
    left_out: Counter[str] | None = None,
) -> None:
    """Write a treebank in another format. The arguments that follow are `read_treebank`'s."""
    if output_format == "tokens":  # which needs no derivation, so no sentence need be left out
        stream.writelines(map(format_tokens, read_input(path, None, encoding, format=format)))
    else:
        write_analyses(read_treebank(path, format, encoding, left_out), stream, output_format)


def extract_dictionary(
    sentences: Iterable[Annotated], tokens: int | None = None, *, counts: bool = False
) -> Dictionary:
    """Every word and supertag pair in as many whole sentences as fit in `tokens` tokens."""
    dictionary = Dictionary()
    seen = 0
    for sentence in map(annotated_sentence, sentences):
        if sentence.rank != 1 or sentence.failed:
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


def _as_ccg(
    path: StrPath | None, format: str | None, encoding: str, left_out: Counter[str] | None
) -> Iterator[Sentence | Analysis]:
    """Sentences that have supertags as they are, and an analysis for each dependency tree."""
    reasons: Counter[str] = Counter()
    kept = 0
    try:
        for sentence in _read(path, format, encoding):
            if sentence.failed:
                reasons[_FAILED] += 1
            elif sentence.supertags or sentence.derivation:
                kept += 1
                yield sentence
            else:
                from ccgctx.ud import convert

                conversion = convert([sentence])
                reasons.update(each.reason for each in conversion.left_out)
                kept += len(conversion.analyses)
                yield from conversion.analyses
    finally:  # the caller may stop early
        if left_out is not None:
            left_out.update(reasons)
    if reasons and not kept:
        why = "; ".join(reasons)
        raise InputError(f"no sentence gives a derivation: {why}", display_name(path))
    if left_out is None and reasons:
        total = kept + reasons.total()
        _warn(path, reasons, f"Converted {kept:,} of {total:,} sentences. ")


def describe_left_out(left_out: Counter[str]) -> list[str]:
    return [
        f"Left out {count:,} sentence{'s' * (count != 1)}: {reason}"
        for reason, count in left_out.most_common()
    ]


def _warn(path: StrPath | None, left_out: Counter[str], opening: str = "") -> None:
    if left_out:
        warn(opening + ". ".join(describe_left_out(left_out)), display_name(path))


def _read(path: StrPath | None, format: str | None, encoding: str) -> Iterator[Sentence]:
    if format is not None and format not in TREEBANK_FORMATS:
        raise InputError(f"'{format}' is not a treebank format: {', '.join(TREEBANK_FORMATS)}")
    if path is not None and _is_folder(path):
        yield from _read_folder(Path(path), format, encoding)
        return
    lines = Lines(path, encoding)
    # Of blank lines and comments, the reader of supertags makes nothing.
    kind = format or format_by_name(lines.name) or format_by_content(ahead(lines)) or "supertags"
    if kind == "text":
        formats = ", ".join(TREEBANK_FORMATS)
        raise InputError(f"not a treebank in a known format ({formats})", lines.name)
    yield from _parse(lines, kind)


def _parse(lines: Lines, kind: str) -> Iterator[Sentence]:
    module = import_module(f"ccgctx.formats.{(_TREEBANK_READERS | _TAGGED_READERS)[kind]}")
    with lines.located():
        yield from getattr(module, f"parse_{kind}")(lines)


def _text_or_treebank(lines: Lines) -> str:
    if lines.name == display_name(None) and sys.stdin.isatty():
        return "text"
    kind = format_by_content(ahead(lines)) or "text"
    if kind != "text":
        return kind
    if any(map(is_markup, lines.peek(1))):
        raise InputError("this is XML or HTML; give its text, with a sentence a line", lines.name)
    named = format_by_name(lines.name)
    # A damaged treebank should get its reader's message, but `.pl` is also Polish.
    if named and named != "prolog":
        return named
    return tagged_format(islice(ahead(lines), LINES_TO_RECOGNISE)) or kind


def _is_folder(path: StrPath | None) -> bool:
    return bool(path) and not is_standard(path) and Path(path or "").is_dir()


def _read_folder(folder: Path, format: str | None, encoding: str) -> Iterator[Sentence]:
    """A bare number names a sentence only within its file, so the file's name goes before it."""
    files, kind = treebank_files(folder, format)
    names = UniqueNames()
    for file in files:
        relative = file.relative_to(folder)
        prefix = "-".join([*relative.parent.parts, relative.name.partition(".")[0]])
        name = ""
        for sentence in _read(file, kind, encoding):
            if sentence.rank == 1 or not name:
                is_local = sentence.id.isdecimal() and len(files) > 1
                name = names.claim(f"{prefix}.{sentence.id}" if is_local else sentence.id)
            yield sentence if name == sentence.id else replace(sentence, id=name)
