"""AUTO, CCGbank's format: an `ID=` line, then a derivation on one line."""

import re
from collections.abc import Iterator

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats.header import Header, format_header, parse_header
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.grammar.dictionary import BRACKET_NAMES, without_spaces
from ccgctx.grammar.heads import explain
from ccgctx.text.analysis import Analysis

_NAMED_BRACKETS = {bracket: name for name, bracket in BRACKET_NAMES.items()}
_CHILD_COUNTS = {"1>": 1, "2>": 2}
_CCGBANK_TYPO = "((S[b]\\NP)/NP)/"
_ESCAPED = re.compile(r"\\([/*])")
_LEAF_END = re.compile(r">\)(\)*)$")


def parse_auto(lines: Lines) -> Iterator[Analysis]:
    header = None
    count = 0
    for line in lines:
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        if fields[0].startswith("ID="):
            header = parse_header(line)
            continue
        count += 1
        yield Analysis(_derivation(fields), *(header or Header(str(count))), lines.number)
        header = None


def _derivation(fields: list[str]) -> Derivation:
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
                    at += 6
                else:
                    word, closings, at = _unusual_leaf(fields, at, is_extended)
                if "-" in word or "\\" in word:
                    word = _unescape(word)
                category = parse_category(text[:-1] if text == _CCGBANK_TYPO else text)
                siblings.append(Derivation(category, (), word))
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
    return siblings[0]


def _unusual_leaf(fields: list[str], start: int, is_extended: bool) -> tuple[str, int, int]:
    """The word, the branches closed without a space, and where the next node starts."""
    last = start + (7 if is_extended else 5)
    while not (ending := _LEAF_END.search(fields[last])):
        last += 1
    inside = fields[start + 1 : last]
    if "(<L" in inside or "(<T" in inside:
        raise InputError("a leaf must be (<L category POS POS word category>)")
    return inside[1] if is_extended else " ".join(inside[3:]), len(ending[1]), last + 1


def _unescape(word: str) -> str:
    word = _ESCAPED.sub(r"\1", word).replace("-LAB-", "<").replace("-RAB-", ">")
    return BRACKET_NAMES.get(word, word)


def _escape(word: str) -> str:
    return _NAMED_BRACKETS.get(word) or _ESCAPED.sub(r"\\\\\1", without_spaces(word))


def format_auto(analysis: Analysis) -> str:
    parts = [format_header(analysis, " PARSER=CCGCTX NUMPARSE=1"), "\n"]
    pending: list[Derivation | None] = [analysis.derivation]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(") ")
        elif not node.children:
            text = node.category.text
            word = node.word if node.word.isalnum() else _escape(node.word)
            parts.append(f"(<L {text} _ _ {word} {text}>) ")
        elif len(node.children) == 1:
            parts.append(f"(<T {node.category.text} 0 1> ")
            pending += (None, node.children[0])
        else:
            left, right = node.children
            head = explain(node.category, left.category, right.category).head
            parts.append(f"(<T {node.category.text} {head} 2> ")
            pending += (None, right, left)
    return "".join(parts)[:-1] + "\n"
