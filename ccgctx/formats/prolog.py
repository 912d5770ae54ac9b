"""Boxer-style Prolog, as C&C, EasyCCG, depccg, CCG-TUT and the Parallel Meaning Bank write it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_DERIVATION_DEPTH
from ccgctx.formats.header import Header, format_header, parse_header
from ccgctx.grammar.category import MARK_NAMES, Atom, Category, Functor, parse_category
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.text.analysis import Analysis

OPENING = """:- encoding(utf8).
:- op(601, xfx, (/)).
:- op(601, xfx, (\\)).
:- multifile ccg/2, id/2.
:- discontiguous ccg/2, id/2.

"""

_QUOTED = r"'(?:[^'\\]|\\x[0-9a-fA-F]+\\|\\.|'')*+'"
_TOKEN = re.compile(_QUOTED + r"|%.*|[a-z]\w*+\(|[()\[\],']|[^\s()\[\],'%]+")
_QUOTED_IN_CATEGORY = re.compile(f"(:?)({_QUOTED})")
_ESCAPE = re.compile(r"''|\\x([0-9a-fA-F]{1,4})\\|\\(.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_UNSAFE = re.compile(r"['\\\x00-\x1f\x7f-\x9f\u2028\u2029]")
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]*")
_NAMED_MARKS = {mark: name.lower() for name, mark in reversed(MARK_NAMES.items())}


class _Tokens:
    def __init__(self, lines: Lines) -> None:
        self.header: Header | None = None
        self.stream = self._scan(lines)

    def _scan(self, lines: Lines) -> Iterator[str]:
        for line in lines:
            for match in _TOKEN.finditer(line):
                token = match[0]
                if token == "'":
                    raise InputError("a quote is never closed")
                if token[0] != "%":
                    yield token
                elif token.startswith("% ID="):
                    self.header = parse_header(token)

    def next(self) -> str:
        token = next(self.stream, None)
        if token is None:
            raise InputError("the file ends inside a clause")
        return token

    def expect(self, wanted: str) -> None:
        if (token := self.next()) != wanted:
            raise InputError(f"expected '{wanted}', not '{token[:40]}'")

    def argument(self, token: str) -> tuple[str, str]:
        """The text of the argument that starts with `token`, and the `,` or `)` that ends it."""
        text, depth = "", 0
        # An argument may be a bare comma: the category, or the word.
        while depth or token not in ",)" or (not text and token == ","):
            depth += (token[-1] in "([") - (token in ")]")
            text += token
            if depth < 0 or len(text) > MAX_CATEGORY_CHARACTERS:
                raise InputError("brackets do not match")
            token = self.next()
        return text, token

    def skip_arguments(self, separator: str) -> None:
        while separator == ",":
            _, separator = self.argument(self.next())


def parse_prolog(lines: Lines) -> Iterator[Analysis]:
    tokens = _Tokens(lines)
    for token in tokens.stream:
        if token == "ccg(":
            line = lines.number
            name, _ = tokens.argument(tokens.next())
            header = (tokens.header or Header(""))._replace(id=_unquote(name))
            tokens.header = None
            derivation = _derivation(tokens)
            tokens.expect(")")
            tokens.expect(".")
            yield Analysis(derivation, *header, line)
        elif token.startswith(":-"):
            while not token.endswith("."):
                token = tokens.next()
                if token == "ccg(":
                    raise InputError("the directive before this clause lacks its full stop")
        elif token in ("id(", "w("):
            tokens.skip_arguments(",")
            tokens.expect(".")
        else:
            raise InputError(f"expected a clause 'ccg(', not '{token[:40]}'")


def _is_node(token: str) -> bool:
    return len(token) > 1 and token[-1] == "("


def _derivation(tokens: _Tokens) -> Derivation:
    branches: list[tuple[Category, list[Derivation]]] = []
    while True:
        token = tokens.next()
        if not _is_node(token):
            if not branches or branches[-1][1]:
                raise InputError(f"expected a rule or a word t(...), not '{token[:40]}'")
            # Some rules repeat a child's category, or give a degree, before the children.
            if tokens.argument(token)[1] != ",":
                raise InputError("a rule has no children")
            continue
        text, separator = tokens.argument(tokens.next())
        if separator != ",":
            raise InputError(f"'{token}' needs a category and more")
        if token != "t(":
            branches.append((_category(text), []))
            if len(branches) > MAX_DERIVATION_DEPTH:
                raise InputError(TOO_DEEP)
            continue
        word, separator = tokens.argument(tokens.next())
        node = Derivation(_category(text), (), _unquote(word))
        if not node.word.strip():
            raise InputError("a word is empty")
        tokens.skip_arguments(separator)
        while branches:
            category, children = branches[-1]
            children.append(node)
            separator = tokens.next()
            if separator == "," and len(children) == 1:
                break
            if separator != ")":
                raise InputError(f"expected ')' to close {category}, not '{separator[:40]}'")
            branches.pop()
            node = Derivation(category, tuple(children))
        else:
            return node


@lru_cache(maxsize=65_536)
def _category(text: str) -> Category:
    return parse_category(
        _QUOTED_IN_CATEGORY.sub(
            lambda match: f"[{_unquote(match[2])}]" if match[1] else _unquote(match[2]), text
        )
    )


def _unquote(atom: str) -> str:
    if "'" not in atom:
        return atom
    if not re.fullmatch(_QUOTED, atom):
        raise InputError(f"malformed quoting in {atom[:40]}")
    return _ESCAPE.sub(_unescape, atom[1:-1])


def _unescape(match: re.Match[str]) -> str:
    if match[1]:
        return chr(int(match[1], 16)).encode(errors="replace").decode()
    return _CONTROLS.get(match[2], match[2]) if match[2] else "'"


def _quote(text: str) -> str:
    return f"'{text if text.isalnum() else _UNSAFE.sub(_escape, text)}'"


def _escape(match: re.Match[str]) -> str:
    return f"\\{match[0]}" if match[0] in "'\\" else f"\\x{ord(match[0]):x}\\"


@lru_cache(maxsize=65_536)
def _term(category: Category) -> str:
    if isinstance(category, Functor):
        result, argument = (
            f"({_term(part)})" if part.depth else _term(part)
            for part in (category.result, category.argument)
        )
        return f"{result}{category.slash}{argument}"
    assert isinstance(category, Atom)
    name = _NAMED_MARKS.get(category.name) or _name(category.name)
    return f"{name}:{_name(category.feature)}" if category.feature else name


def _name(text: str) -> str:
    return text.lower() if text.isascii() and _PLAIN_NAME.fullmatch(text.lower()) else _quote(text)


def format_prolog(analysis: Analysis) -> str:
    is_integer = analysis.id.isascii() and analysis.id.isdigit()
    name = analysis.id if is_integer else _quote(analysis.id)
    parts = [f"% {format_header(analysis)}\nccg({name}"]
    indent = ",\n "
    pending: list[Derivation | None] = [analysis.derivation]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
            indent = indent[:-1]
        elif node.children:
            rule = node.built_by
            parts.append(f"{indent}{rule.label}({_term(node.category)}")
            if rule.combinator in (Combinator.TYPE_CHANGING, Combinator.COORDINATION):
                parts.append(f", {_term(node.children[-1].category)}")
            indent += " "
            pending.append(None)
            pending += node.children[::-1]
        else:
            word = _quote(node.word)
            parts.append(f"{indent}t({_term(node.category)}, {word}, {word}, '_', 'O', 'O')")
    return "".join(parts) + ").\n\n"
