"""Text with parts of speech but no CCG. It can be parsed and trained on, but is no treebank."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.text.sentence import Sentence

_TAG = re.compile(r"[A-Z][A-Z\d$:+-]*|-[A-Z]+-|[^\w\s]{1,2}")
_SEPARATORS = "|/_"
_PENN_OPENING = re.compile(r"\((\s*\()?[A-Z][A-Z\d=-]*\s*($|\([A-Z`'])")
# A leaf, with its tag and word, or one bracket of a phrase.
_PENN_PIECE = re.compile(r"\(([^\s()]+)\s+([^\s()]+)\s*\)|[()]")


def tagged_format(lines: Iterable[str]) -> str | None:
    """By the first line that is no comment. The tests are strict, so that text passes none."""
    line = next(filter(str.strip, _without_comments(lines)), "").strip()
    tokens = line.split()
    if _PENN_OPENING.match(line):
        return "penn"
    if len(tokens) < 2:
        return None
    if tokens == line.split("\t") and _TAG.fullmatch(tokens[1]) and not tokens[0].isdigit():
        return "vertical"
    pairs = _pairs(tokens, _separator(tokens))
    return "tagged" if all(word and _TAG.fullmatch(tag) for word, tag in pairs) else None


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if not line.startswith("# "))


def _separator(tokens: list[str]) -> str:
    return max(_SEPARATORS, key=lambda mark: sum(mark in token for token in tokens))


def _pairs(tokens: list[str], separator: str) -> list[tuple[str, str]]:
    return [token.rpartition(separator)[::2] for token in tokens]


def parse_tagged(lines: Lines) -> Iterator[Sentence]:
    """A sentence a line, as `word|POS`, `word/POS` or `word_POS` throughout."""
    separator = ""
    for line in _without_comments(lines):
        if tokens := line.split():
            separator = separator or _separator(tokens)
            pairs = _pairs(tokens, separator)
            for token, pair in zip(tokens, pairs, strict=True):
                if not all(pair):
                    raise InputError(f"expected word{separator}POS, not '{token[:80]}'")
            yield _sentence(pairs, lines.number, lines)


def parse_vertical(lines: Lines) -> Iterator[Sentence]:
    """A word, a tab and its tag on each line, and a blank line after each sentence."""
    pairs: list[tuple[str, str]] = []
    first_line = 0
    for line in chain(_without_comments(lines), [""]):
        word, _, rest = line.strip().partition("\t")
        if rest:
            first_line = first_line if pairs else lines.number
            pairs.append((word.strip(), rest.split()[0]))
        elif word:
            raise InputError(f"expected a word, a tab and a part of speech, not '{word[:80]}'")
        elif pairs:
            yield _sentence(pairs, first_line, lines)
            pairs = []


def parse_penn(lines: Lines) -> Iterator[Sentence]:
    """The leaves of Penn Treebank trees, without the traces."""
    pairs: list[tuple[str, str]] = []
    depth = first_line = 0
    for line in _without_comments(lines):
        for piece in _PENN_PIECE.finditer(line):
            first_line = first_line if depth else lines.number
            tag, word = piece.groups()
            if not word:
                depth += 1 if piece[0] == "(" else -1
            elif tag != "-NONE-":
                pairs.append((word, tag))
            if depth < 0:
                raise InputError("this bracket closes nothing")
            if pairs and not depth:
                yield _sentence(pairs, first_line, lines)
                pairs = []
    if depth:
        raise InputError("this tree is never closed", lines.name, first_line)


def _sentence(pairs: list[tuple[str, str]], line: int, lines: Lines) -> Sentence:
    words, tags = map(list, zip(*pairs, strict=True))
    return Sentence(words, id=str(line), columns={"pos": tags}, path=lines.name, line=line)
