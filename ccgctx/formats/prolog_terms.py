"""As much of Prolog's syntax as CCG tools use: clauses of nested terms, and quoted atoms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_DERIVATION_DEPTH
from ccgctx.grammar.derivation import TOO_DEEP

QUOTED = r"'(?:[^'\\]|\\x[0-9a-fA-F]+\\|\\.|'')*+'"
_TOKEN = re.compile(QUOTED + r"|%.*|[a-z]\w*+\(|[()\[\],']|[^\s()\[\],'%]+")
# EasyCCG leaves the quotes inside a word unescaped, so these facts are split by their layout.
_WORD_FACT = re.compile(r"\s*w\((\d{1,9}), ?(\d{1,9}), ?'(.*)'\)\.\s*(?:%.*)?")
_ESCAPE = re.compile(r"''|\\x([0-9a-fA-F]{1,4})\\|\\(.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_UNSAFE = re.compile(r"['\\\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Term(NamedTuple):
    name: str
    arguments: list["Term | str"]
    """Anything but a nested term is kept as text: an atom, a number, a category or a list."""


class Clause(NamedTuple):
    term: Term
    comments: list[str]
    """Those since the clause before it."""
    line: int


def parse_clauses(lines: Lines) -> Iterator[Clause]:
    """Directives are skipped."""
    comments: list[str] = []
    tokens = _tokens(lines, comments)
    for token in tokens:
        if token.startswith(":-"):
            while not token.endswith("."):
                token = _next(tokens)
                if token == "ccg(":
                    raise InputError("the directive before this clause lacks its full stop")
        elif token in ("ccg(", "w(", "id("):
            line, before = lines.number, comments.copy()
            term = _term(token, tokens)
            if (token := _next(tokens)) != ".":
                raise InputError(f"expected '.', not '{token[:40]}'")
            comments.clear()
            yield Clause(term, before, line)
        else:
            raise InputError(f"expected a clause 'ccg(', not '{token[:40]}'")


def _tokens(lines: Lines, comments: list[str]) -> Iterator[str]:
    for line in lines:
        if fact := _WORD_FACT.fullmatch(line):
            values = (re.sub(r"""\\(['"\\])""", r"\1", each) for each in re.split("', ?'", fact[3]))
            line = f"w({fact[1]}, {fact[2]}, {', '.join(map(quote, values))})."
        for token in _TOKEN.findall(line):
            if token == "'":
                raise InputError("a quote is never closed")
            if token[0] == "%":
                comments.append(token)
            else:
                yield token


def _next(tokens: Iterator[str]) -> str:
    token = next(tokens, None)
    if token is None:
        raise InputError("the file ends inside a clause")
    return token


def _term(opening: str, tokens: Iterator[str]) -> Term:
    unclosed = [Term(opening[:-1], [])]
    while True:
        token = _next(tokens)
        if len(token) > 1 and token[-1] == "(":
            unclosed.append(Term(token[:-1], []))
            if len(unclosed) > MAX_DERIVATION_DEPTH + 2:  # the clause and the leaf are terms too
                raise InputError(TOO_DEEP)
            continue
        text, separator = _plain_argument(token, tokens)
        unclosed[-1].arguments.append(text)
        while separator != ",":
            if separator != ")":
                raise InputError(f"expected ',' or ')', not '{separator[:40]}'")
            closed = unclosed.pop()
            if not unclosed:
                return closed
            unclosed[-1].arguments.append(closed)
            separator = _next(tokens)


def _plain_argument(token: str, tokens: Iterator[str]) -> tuple[str, str]:
    """The text of the argument that starts with `token`, and the `,` or `)` that ends it."""
    text, depth = "", 0
    # An argument may be a bare comma: the category, or the word.
    while depth or token not in ",)" or (not text and token == ","):
        depth += (token[-1] in "([") - (token in ")]")
        text += token
        if depth < 0 or len(text) > MAX_CATEGORY_CHARACTERS:
            raise InputError("brackets do not match")
        token = _next(tokens)
    return text, token


def unquote(atom: str) -> str:
    if "'" not in atom:
        return atom
    if not re.fullmatch(QUOTED, atom):
        raise InputError(f"malformed quoting in {atom[:40]}")
    return _ESCAPE.sub(_unescape, atom[1:-1])


def _unescape(match: re.Match[str]) -> str:
    if match[1]:
        return chr(int(match[1], 16)).encode(errors="replace").decode()
    return _CONTROLS.get(match[2], match[2]) if match[2] else "'"


def quote(text: str) -> str:
    return f"'{text if text.isalnum() else _UNSAFE.sub(_escape, text)}'"


def _escape(match: re.Match[str]) -> str:
    return f"\\{match[0]}" if match[0] in "'\\" else f"\\x{ord(match[0]):x}\\"
