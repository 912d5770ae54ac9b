"""AUTO, CCGbank's format: an `ID=` line, then a derivation on one line."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats.header import (
    format_header,
    header_fields,
    parse_header,
    ranked,
    spelled_words,
)
from ccgctx.formats.tags import known_columns, parts_of_speech
from ccgctx.grammar._derivation import nested
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.grammar.dictionary import BRACKET_NAMES, without_spaces
from ccgctx.grammar.heads import explain
from ccgctx.grammar.meanings import Meaning, Meanings
from ccgctx.semantics.coindexation import default_indices, format_indices, read_indices
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence

_NAMED_BRACKETS = {bracket: name for name, bracket in BRACKET_NAMES.items()}
_CHILD_COUNTS = {"1>": 1, "2>": 2}
_CCGBANK_TYPO = "((S[b]\\NP)/NP)/"
_ESCAPED = re.compile(r"\\([/*])")
# Between two letters or digits, as in `AI-LAB-2`, it is part of the word.
_ANGLE = re.compile(r"(?<![^\W_])-[LR]AB-|-[LR]AB-(?![^\W_])")
# EasyCCG's mark for a sentence that it could not parse, and depccg's.
_FAILURE = re.compile(
    r"\(<L NP (NN NN fail N|(POS POS FAILED|FAILED XX XX XX XX|XX XX FAILED) NP)>\)"
)
_EXTENDED_TAGS = ("lemma", "pos", "entity", "chunk")
_LEAF_END = re.compile(r">\)(\)*)$")


def parse_auto(lines: Lines) -> Iterator[Sentence]:
    return ranked(_sentences(lines))


def _sentences(lines: Lines) -> Iterator[tuple[Sentence, bool]]:
    """Each sentence, and whether we wrote it."""
    for count, (header, fields, line) in enumerate(_entries(lines), 1):
        is_ours = header.get("PARSER") == "CCGCTX"
        if not fields or (not is_ours and len(fields) < 9 and _FAILURE.fullmatch(" ".join(fields))):
            name = header_fields(header, count, 0)["id"]
            yield Sentence([], id=name, failed=True, path=lines.name, line=line), is_ours
            continue
        derivation, words, columns = parse_derivation(fields, spelled_words(header))
        indexed = columns.pop("indexed")
        if {*columns["pos"]} == {"POS"}:  # EasyCCG and depccg, when they have no tagger
            del columns["pos"]
        sentence = Sentence(
            words,
            derivation=derivation,
            meanings=_coindexation(derivation, indexed) if any(indexed) else None,
            columns=known_columns(columns),
            path=lines.name,
            line=line,
            **header_fields(header, count, len(words)),
        )
        yield sentence, is_ours


def _coindexation(derivation: Derivation, indexed: list[str]) -> Meanings | None:
    found = list(map(read_indices, indexed, derivation.supertags()))
    return Meanings(tuple(Meaning(indices=each) for each in found)) if any(found) else None


def _entries(lines: Lines) -> Iterator[tuple[dict[str, str], list[str], int]]:
    """Each header, with the fields of the tree under it, if there is one, and its line."""
    header: dict[str, str] = {}
    header_line = 0
    for line in lines:
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        if fields[0].startswith("ID="):
            if header:
                yield header, [], header_line
            header, header_line = parse_header(line), lines.number
        else:
            yield header, fields, lines.number
            header = {}
    if header:
        yield header, [], header_line


def parse_derivation(
    fields: list[str], spelled: dict[int, str]
) -> tuple[Derivation, list[str], dict[str, list[str]]]:
    """The derivation, its words and their tags. `indexed` is a last field with co-indexation."""
    words: list[str] = []
    indexed: list[str] = []
    tags: list[list[str]] = []
    # For each open branch: its category, how many children it claims, and its elder siblings.
    branches: list[tuple[Category, int, list[Derivation]]] = []
    siblings: list[Derivation] = []
    # EasyCCG's extended form names the rule in each branch and puts the word first in each leaf.
    is_extended = len(fields) == 8 or (len(fields) > 8 and fields[4] in _CHILD_COUNTS)
    at, end = 0, len(fields)
    try:
        while at < end:
            field = fields[at]
            if field == "(<T":
                category = parse_category(fields[at + 1])
                at += 4 + is_extended
                if fields[at - 1] not in _CHILD_COUNTS:
                    raise InputError(f"a branch {category} must have 1 or 2 children")
                branches.append((category, _CHILD_COUNTS[fields[at - 1]], siblings))
                siblings = []
                if len(branches) > MAX_DERIVATION_DEPTH:
                    raise InputError(TOO_DEEP)
                continue
            if field == ")":
                closings = 1
                at += 1
            elif field == "(<L":
                text = fields[at + 1]
                if fields[at + 5][-2:] == ">)" and not is_extended:
                    word, closings = fields[at + 4], 0
                    tags.append([fields[at + 2]])
                    at += 6
                else:
                    tags.append(fields[at + 3 : at + 7] if is_extended else [fields[at + 2]])
                    word, closings, at = _unusual_leaf(fields, at, is_extended)
                last = fields[at - 1]
                is_plain = is_extended or len(last) <= len(text) + 2 + closings
                indexed.append("" if is_plain else last.rpartition(">)")[0])
                if "-" in word or "\\" in word:
                    word = _unescape(word)
                words.append(spelled.get(len(words) + 1, word))
                category = parse_category(text[:-1] if text == _CCGBANK_TYPO else text)
                siblings.append(Derivation(category, (), words[-1]))
            elif not field.strip(")"):
                closings = len(field)
                at += 1
            else:
                raise InputError(f"expected an AUTO node, '(<T' or '(<L', not '{field[:40]}'")
            while closings:
                closings -= 1
                if not branches:
                    raise InputError("a closing bracket too many")
                category, claimed, elders = branches.pop()
                if len(siblings) != claimed:
                    raise InputError(
                        f"a branch {category} claims {claimed} children and has {len(siblings)}"
                    )
                elders.append(Derivation(category, tuple(siblings)))
                siblings = elders
    except IndexError as error:
        raise InputError("the line ends inside a node") from error
    if branches:
        raise InputError("the line ends before the derivation does")
    if len(siblings) > 1:
        raise InputError("more than one derivation on the line")
    names = _EXTENDED_TAGS if is_extended else ("pos",)
    columns = {name: [row[index] for row in tags] for index, name in enumerate(names)}
    return siblings[0], words, columns | {"indexed": indexed}


def _unusual_leaf(fields: list[str], start: int, is_extended: bool) -> tuple[str, int, int]:
    """The word, the branches closed without a space, and where the next node starts."""
    last = start + (7 if is_extended else 5)
    while not (ending := _LEAF_END.search(fields[last])):
        last += 1
    inside = fields[start + 1 : last]
    if "(<L" in inside or "(<T" in inside:
        raise InputError("a leaf must be (<L category POS POS word category>)")
    return inside[1] if is_extended else " ".join(inside[3:]), len(ending[1]), last + 1


@lru_cache(maxsize=4_096)
def _unescape(word: str) -> str:
    word = _ESCAPED.sub(r"\1", word)
    word = _ANGLE.sub(lambda match: "<" if match[0] == "-LAB-" else ">", word)
    return BRACKET_NAMES.get(word, word)


@lru_cache(maxsize=4_096)
def _escape(word: str) -> str:
    return _NAMED_BRACKETS.get(word) or _ESCAPED.sub(r"\\\\\1", without_spaces(word))


def format_auto(analysis: Analysis) -> str:
    leaves = analysis.derivation.leaves()
    words = [leaf.word if leaf.word.isalnum() else _escape(leaf.word) for leaf in leaves]
    altered = [
        place
        for place, (leaf, word) in enumerate(zip(leaves, words, strict=True), 1)
        if not word.isalnum() and _unescape(word) != leaf.word
    ]
    plain = indexed = [leaf.category.text for leaf in leaves]
    if analysis.meanings:
        indexed = list(map(_indexed, analysis.derivation.supertags(), analysis.meanings.words))
    fields = zip(plain, parts_of_speech(analysis.sentence), words, indexed, strict=True)
    written = [f"(<L {text} {tag} {tag} {word} {last}>) " for text, tag, word, last in fields]
    header = format_header(analysis, " PARSER=CCGCTX NUMPARSE=1", altered)
    return f"{header}\n{nested(analysis.derivation, written, _opening, ') ')[:-1]}\n"


def _indexed(category: Category, meaning: Meaning) -> str:
    if meaning.indices and meaning.indices != default_indices(category):
        return format_indices(category, meaning.indices, "_%d")
    return category.text


@lru_cache(maxsize=65_536)
def _opening(category: Category, *children: Category) -> str:
    head = explain(category, *children).head if len(children) == 2 else 0
    return f"(<T {category.text} {head} {len(children)}> "
