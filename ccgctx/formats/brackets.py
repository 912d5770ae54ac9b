"""Bracketed trees, one a line, that `nltk.Tree.fromstring` reads."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats.header import format_header, header_fields, parse_header, spelled_words
from ccgctx.grammar._derivation import nested
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence

_HEADED = re.compile(r"\((ID=\S+) (.*)\)")
# A leaf, with its category and word; the start of a branch, with its category; or anything else.
_PIECE = re.compile(r"\(([^\s()]+)(?:\s+([^\s()]+)\s*\))?|\S")
_NOT_A_TREE = "expected one bracketed tree, with one or two children to a branch"


def parse_brackets(lines: Lines) -> Iterator[Sentence]:
    for count, line in enumerate(filter(None, map(str.strip, lines)), 1):
        headed = _HEADED.fullmatch(line)
        header = parse_header(headed[1].replace(";", " ")) if headed else {}
        spelled = spelled_words(header)
        derivation = _parse_tree(
            headed[2] if headed else line,
            lambda place, word: spelled.get(place) or _unescape(word),  # noqa: B023
        )
        words = derivation.words()
        yield Sentence(
            words,
            derivation=derivation,
            path=lines.name,
            line=lines.number,
            **header_fields(header, count, len(words)),
        )


def parse_skeleton(text: str, words: Sequence[str]) -> Derivation | None:
    """The inverse of `format_skeleton`; `None` if the tree has another number of words."""
    derivation = _parse_tree(text, lambda place, _: words[min(place, len(words)) - 1])
    return derivation if len(derivation.leaves()) == len(words) else None


def _parse_tree(text: str, word_at: Callable[[int, str], str]) -> Derivation:
    """`word_at` gives a leaf's word from its place, counted from 1, and from what is written."""
    branches: list[tuple[Category, list[Derivation]]] = []  # each with its elder siblings
    siblings: list[Derivation] = []
    places = itertools.count(1)
    for piece in _PIECE.finditer(text):
        label, word = piece.groups()
        if word:
            siblings.append(Derivation(_category(label), (), word_at(next(places), word)))
        elif label:
            branches.append((_category(label), siblings))
            siblings = []
            if len(branches) > MAX_DERIVATION_DEPTH:
                raise InputError(TOO_DEEP)
        elif piece[0] == ")" and branches and len(siblings) in (1, 2):
            category, elders = branches.pop()
            elders.append(Derivation(category, tuple(siblings)))
            siblings = elders
        else:
            raise InputError(_NOT_A_TREE)
    if branches or len(siblings) != 1:
        raise InputError(_NOT_A_TREE)
    return siblings[0]


@lru_cache(maxsize=65_536)
def _category(label: str) -> Category:
    return parse_category(label.replace("<", "(").replace(">", ")"))


@lru_cache(maxsize=65_536)
def _opening(category: Category, *_children: Category) -> str:
    return " (" + category.text.replace("(", "<").replace(")", ">")


def _escape(word: str) -> str:
    word = without_spaces(word).replace("(", "-LRB-").replace(")", "-RRB-")
    # NLTK would take a final backslash as escaping the closing bracket.
    return f"{word} " if word.endswith("\\") else word


def _unescape(word: str) -> str:
    return word.rstrip().replace("-LRB-", "(").replace("-RRB-", ")")


def format_brackets(analysis: Analysis) -> str:
    """The header is the label of an outer node, so that every line is a tree."""
    words = analysis.sentence.words
    written = [word if word.isalnum() else _escape(word) for word in words]
    altered = [
        place
        for place, (word, escaped) in enumerate(zip(words, written, strict=True), 1)
        if not word.isalnum() and _unescape(escaped) != word
    ]
    label = format_header(analysis, altered=altered).replace(" ", ";")
    return f"({label} {_format_tree(analysis.derivation, written)})\n"


def format_skeleton(derivation: Derivation) -> str:
    """The tree with its words numbered, for a comment in a format that cannot hold it all."""
    return _format_tree(derivation, itertools.count(1))


def _format_tree(derivation: Derivation, leaves: Iterable[object]) -> str:
    """The tree, with `leaves` in place of its words."""
    pairs = zip(derivation.supertags(), leaves, strict=False)
    written = [f"{_opening(supertag)} {leaf})" for supertag, leaf in pairs]
    return nested(derivation, written, _opening, ")").lstrip()
