"""CCG categories: their one parser, their printed form and unification."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_CATEGORY_DEPTH

FORWARD = "/"
BACKWARD = "\\"

MARK_NAMES = {"COMMA": ",", "PERIOD": ".", "COLON": ":", "SEMI": ";", "SEMICOLON": ";"}
"""How Prolog files spell the punctuation categories."""

_PUNCTUATION_NAMES = frozenset({"LRB", "RRB", "LQU", "RQU", "PUNCT"})
_interned: dict[str, Category] = {}


class Category:
    """An `Atom` or a `Functor`. Categories are interned, so equal ones are the same object."""

    __slots__ = ("bare", "depth", "is_punctuation", "size", "text")
    text: str
    size: int
    """The number of atoms."""
    depth: int
    bare: Category
    """This category without its features."""
    is_punctuation: bool

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"parse_category({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_category, (self.text,)

    def __lt__(self, other: Category) -> bool:
        return (self.size, self.text) < (other.size, other.text)

    @property
    def is_modifier(self) -> bool:
        return isinstance(self, Functor) and unifies(self.result, self.argument)

    @property
    def is_type_raised(self) -> bool:
        r"""Whether the shape is `T/(T\X)` or `T\(T/X)`."""
        return (
            isinstance(self, Functor)
            and isinstance(self.argument, Functor)
            and self.slash != self.argument.slash
            and unifies(self.result, self.argument.result)
        )

    def atoms(self) -> Iterator[Atom]:
        if isinstance(self, Functor):
            yield from self.result.atoms()
            yield from self.argument.atoms()
        elif isinstance(self, Atom):
            yield self


class Atom(Category):
    __slots__ = ("feature", "name")
    name: str
    feature: str
    """Empty where there is none."""

    def __new__(cls, name: str, feature: str = "") -> Atom:
        text = f"{name}[{feature}]" if feature else name
        if isinstance(known := _interned.get(text), Atom):
            return known
        atom = super().__new__(cls)
        atom.name, atom.feature, atom.text, atom.size, atom.depth = name, feature, text, 1, 0
        atom.is_punctuation = name in _PUNCTUATION_NAMES or not any(map(str.isalnum, name))
        atom.bare = Atom(name) if feature else atom
        _interned.setdefault(text, atom)
        return Atom(name, feature)  # another thread may have interned its own first


class Functor(Category):
    __slots__ = ("argument", "result", "slash")
    result: Category
    slash: str
    argument: Category

    def __new__(cls, result: Category, slash: str, argument: Category) -> Functor:
        text = f"{_bracketed(result)}{slash}{_bracketed(argument)}"
        if isinstance(known := _interned.get(text), Functor):
            return known
        functor = super().__new__(cls)
        functor.result, functor.slash, functor.argument = result, slash, argument
        functor.text, functor.is_punctuation = text, False
        functor.size = result.size + argument.size
        functor.depth = 1 + max(result.depth, argument.depth)
        is_bare = result.bare is result and argument.bare is argument
        functor.bare = functor if is_bare else Functor(result.bare, slash, argument.bare)
        _interned.setdefault(text, functor)
        return Functor(result, slash, argument)


def _bracketed(category: Category) -> str:
    return f"({category.text})" if category.depth else category.text


CONJ = Atom("conj")
N = Atom("N")
NP = Atom("NP")
S = Atom("S")


def unifies(first: Category, second: Category) -> bool:
    """Whether the two are alike, a missing feature matching any."""
    if first.bare is not second.bare:
        return False
    if first is second or first is first.bare or second is second.bare:
        return True
    return (
        isinstance(first, Functor)
        and isinstance(second, Functor)
        and unifies(first.result, second.result)
        and unifies(first.argument, second.argument)
    )


_INDEX = r"(?:\s*\{[^{}]*\})*"  # co-indexing, as in NP{12}, means nothing here
_TOKEN = re.compile(
    r"\s*(?:(?P<slash>[/\\])|(?P<open>\()|(?P<close>\))"
    r"|(?P<name>-[LR]RB-|[^\W_][\w-]*)"
    r"(?::(?!(?i:conj)\b)(?P<prolog_feature>\w+)"
    r"|\s*\[\s*(?!(?i:conj)\s*\])(?P<feature>[\w=,+-]+)\s*\])?"
    r"|(?P<mark>[^\w\s()/\\\[\]{}<>|]+))" + _INDEX
)
_CONJUNCT = re.compile(r"(\[\s*conj\s*\]|(?<=[\w)]):conj)\s*$", re.IGNORECASE)
_NO_FEATURE = re.compile(r"(?i:nb)|X|_\w*")


@lru_cache(maxsize=65_536)
def parse_category(text: str) -> Category:
    r"""Read a category in CCGbank's notation, `S[dcl]\NP`, or Prolog's, `s:dcl\np`."""
    if len(text) > MAX_CATEGORY_CHARACTERS:
        raise _malformed(text, 0, f"over {MAX_CATEGORY_CHARACTERS:,} characters")
    conjunct = _CONJUNCT.search(text)
    end = len(text[: conjunct.start() if conjunct else None].rstrip())
    # One (category so far, pending slash) for each open bracket.
    enclosing: list[tuple[Category | None, str]] = []
    category: Category | None = None
    slash = ""
    position = 0
    while position < end:
        token = _TOKEN.match(text, position, end)
        wants_operand = category is None or bool(slash)
        if token is None or wants_operand == bool(token["slash"] or token["close"]):
            raise _malformed(
                text, position, f"expected a {'category' if wants_operand else 'slash'}"
            )
        if token["slash"]:
            slash = token["slash"]
        elif token["open"]:
            enclosing.append((category, slash))
            category, slash = None, ""
        else:
            if token["close"]:
                if not enclosing or category is None:
                    raise _malformed(text, position, "this bracket closes nothing")
                operand = category
                category, slash = enclosing.pop()
            else:
                operand = _atom(*token.group("mark", "name", "feature", "prolog_feature"))
            category = operand if category is None else Functor(category, slash, operand)
            slash = ""
        if max(len(enclosing), category.depth if category else 0) > MAX_CATEGORY_DEPTH:
            raise _malformed(text, position, f"nested more than {MAX_CATEGORY_DEPTH} deep")
        position = token.end()
    if category is None or slash:
        raise _malformed(text, end, "expected a category")
    if enclosing:
        raise _malformed(text, end, "expected a closing bracket")
    return Functor(category, BACKWARD, category) if conjunct else category


@lru_cache(maxsize=1_024)
def _atom(mark: str | None, name: str, feature: str | None, prolog_feature: str | None) -> Atom:
    if mark:
        return Atom(mark)
    name = _recased(name.strip("-"), str.upper)
    feature = feature or prolog_feature or ""
    if name in MARK_NAMES:
        return Atom(MARK_NAMES[name])
    return Atom(
        "conj" if name == "CONJ" else name,
        "" if _NO_FEATURE.fullmatch(feature) else _recased(feature, str.lower),
    )


def _recased(text: str, recase: Callable[[str], str]) -> str:
    # A few letters gain a combining mark in their other case, which could not be read back.
    return recase(text) if len(recase(text)) == len(text) else text


def _malformed(text: str, position: int, reason: str) -> InputError:
    position += len(text[position:]) - len(text[position:].lstrip())
    shown = text if len(text) <= 80 else f"{text[:77]}..."
    return InputError(f"malformed category '{shown}' at column {position + 1}: {reason}")
