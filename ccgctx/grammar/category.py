"""CCG categories: their one parser, their printed form and unification."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_CATEGORY_DEPTH
from ccgctx.grammar.features import Bundle, Feature, agree, read_bundle, write_bundle

FORWARD = "/"
BACKWARD = "\\"

MARK_NAMES = {"COMMA": ",", "PERIOD": ".", "COLON": ":", "SEMI": ";", "SEMICOLON": ";"}
"""How Prolog files spell the punctuation categories."""

_PUNCTUATION_NAMES = frozenset({"LRB", "RRB", "LQU", "RQU", "PUNCT"})
_interned: dict[str, Category] = {}


class Category:
    """An `Atom` or a `Functor`. Categories are interned, so equal ones are the same object."""

    __slots__ = (
        "bare",
        "depth",
        "has_variables",
        "is_modifier",
        "is_punctuation",
        "is_type_raised",
        "size",
        "text",
    )
    text: str
    size: int
    """The number of atoms."""
    depth: int
    bare: Category
    """This category without its features."""
    is_punctuation: bool
    is_modifier: bool
    """Whether its result and its argument unify."""
    is_type_raised: bool
    r"""Whether the shape is `T/(T\X)` or `T\(T/X)`."""
    has_variables: bool
    """Whether it holds a feature variable, or `VAR`."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"parse_category({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_category, (self.text,)

    def __lt__(self, other: Category) -> bool:
        return (self.size, self.text) < (other.size, other.text)

    def atoms(self) -> Iterator[Atom]:
        if isinstance(self, Functor):
            yield from self.result.atoms()
            yield from self.argument.atoms()
        elif isinstance(self, Atom):
            yield self

    def results(self) -> Iterator[Category]:
        """This category, then what is left of it as it takes each argument."""
        yield self
        if isinstance(self, Functor):
            yield from self.result.results()

    def map_atoms(self, replace: Callable[[Atom], Category]) -> Category:
        """This category with each of its atoms replaced, from left to right."""
        if isinstance(self, Functor):
            result = self.result.map_atoms(replace)
            return Functor(result, self.slash, self.argument.map_atoms(replace))
        assert isinstance(self, Atom)
        return replace(self)


class Atom(Category):
    __slots__ = ("feature", "features", "name", "variables")
    name: str
    feature: str
    """What stands between the square brackets; empty where there is nothing."""
    features: Bundle
    variables: tuple[Feature, ...]
    """Those of the features that are variables."""

    def __new__(cls, name: str, feature: str = "") -> Atom:
        text = f"{name}[{feature}]" if feature else name
        if isinstance(known := _interned.get(text), Atom):
            return known
        atom = super().__new__(cls)
        atom.name, atom.feature, atom.text, atom.size, atom.depth = name, feature, text, 1, 0
        atom.is_punctuation = name in _PUNCTUATION_NAMES or not any(map(str.isalnum, name))
        atom.is_modifier = atom.is_type_raised = False
        atom.features = read_bundle(feature)
        atom.variables = tuple(sorted(each for each in atom.features if each.is_variable))
        atom.has_variables = bool(atom.variables) or text == "VAR"
        atom.bare = Atom(name) if feature else atom
        _interned.setdefault(text, atom)
        return Atom(name, feature)  # another thread may have interned its own first

    def with_features(self, features: Iterable[Feature]) -> Atom:
        return Atom(self.name, write_bundle(features))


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
        functor.has_variables = result.has_variables or argument.has_variables
        functor.is_modifier = unifies(result, argument)
        functor.is_type_raised = (
            isinstance(argument, Functor)
            and argument.slash != slash
            and unifies(result, argument.result)
        )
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
VAR = Atom("VAR")
"""NLTK's `var`, which stands for any category."""


def unifies(first: Category, second: Category) -> bool:
    """Whether the two are alike, a missing feature or a variable matching any."""
    if first.bare is not second.bare:
        return False
    if first is second or first is first.bare or second is second.bare:
        return True
    if isinstance(first, Functor) and isinstance(second, Functor):
        return unifies(first.result, second.result) and unifies(first.argument, second.argument)
    return (
        isinstance(first, Atom)
        and isinstance(second, Atom)
        and agree(first.features, second.features)
    )


def without_idle_variables(category: Category) -> Category:
    r"""Drop each plain variable that says nothing, so that equal meanings get one spelling.

    One is idle if it occurs once, or only where features pass anyway: in a modifier, as in
    `(S[X]\S[X])/NP`, or in a type-raised category.
    """
    if not category.has_variables:
        return category
    uses = Counter(variable for atom in category.atoms() for variable in atom.variables)
    linking = {variable for variable in _unpassed_variables(category) if uses[variable] > 1}
    idle = {variable for variable in uses if not variable.attribute} - linking
    return category.map_atoms(lambda atom: atom.with_features(atom.features - idle))


def _unpassed_variables(category: Category) -> Iterator[Feature]:
    if isinstance(category, Atom):
        yield from category.variables
    elif isinstance(category, Functor) and category.result is not category.argument:
        argument = category.argument
        if (
            category.is_type_raised
            and isinstance(argument, Functor)
            and argument.result is category.result
        ):
            yield from _unpassed_variables(argument.argument)
        else:
            yield from _unpassed_variables(category.result)
            yield from _unpassed_variables(argument)


_INDEX = r"(?:\s*\{[^{}]*\})*"  # co-indexing, as in NP{12}, means nothing here
_BUNDLE = r"[\w=,+-]++(?:(?:(?<=[=,])\s++|\s++(?=[=,]))[\w=,+-]++)*+"  # spaces only beside , or =
_TOKEN = re.compile(
    r"\s*(?:(?P<slash>[/\\])|(?P<open>[(<])|(?P<close>[)>])"
    r"|(?P<name>-[LR]RB-|[^\W_][\w-]*)"
    r"(?::(?!(?i:conj)\b)(?P<prolog_feature>\w+)"
    rf"|\s*\[\s*(?!(?i:conj)\s*\])(?P<feature>{_BUNDLE})\s*\])?"
    r"|(?P<mark>[^\w\s()/\\\[\]{}<>|]+))" + _INDEX
)
_CONJUNCT = re.compile(r"(\[\s*conj\s*\]|(?<=[\w)]):conj)\s*$", re.IGNORECASE)
_CLOSING = {"(": ")", "<": ">"}
_SLASH = re.compile(r"[/\\]")
_LONGEST_OPERAND = 3 * MAX_CATEGORY_DEPTH  # too short to be too deep
_operands: dict[str, Category] = {}
"""The categories read so far, and their parts, as they are printed beside a slash."""


@lru_cache(maxsize=65_536)
def parse_category(text: str) -> Category:
    r"""Read a category in CCGbank's notation, `S[dcl]\NP`, or Prolog's, `s:dcl\np`."""
    return without_idle_variables(_read(text))


def parse_unary_rule(child: str, parent: str) -> tuple[Category, Category]:
    """Read the two sides of a rule, which may share variables, as in `N[X] -> NP[X]`."""
    both = without_idle_variables(Functor(_read(parent), FORWARD, _read(child)))
    assert isinstance(both, Functor)
    return both.argument, both.result


def _read(text: str) -> Category:
    if len(text) > MAX_CATEGORY_CHARACTERS:
        raise _malformed(text, 0, f"over {MAX_CATEGORY_CHARACTERS:,} characters")
    # Most categories of a treebank or a model are a slash between two that came earlier.
    for joint in _SLASH.finditer(text, 0, _LONGEST_OPERAND):
        result, argument = _operands.get(text[: joint.start()]), _operands.get(text[joint.end() :])
        if result and argument:
            return _remembered(Functor(result, joint[0], argument))
    conjunct = _CONJUNCT.search(text)
    end = len(text[: conjunct.start() if conjunct else None].rstrip())
    # One (category so far, pending slash, closing bracket) for each open bracket.
    enclosing: list[tuple[Category | None, str, str]] = []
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
            enclosing.append((category, slash, _CLOSING[token["open"]]))
            category, slash = None, ""
        else:
            if token["close"]:
                if not enclosing or category is None or enclosing[-1][2] != token["close"]:
                    raise _malformed(text, position, "this bracket closes nothing")
                operand = category
                category, slash, _ = enclosing.pop()
            else:
                operand = _atom(*token.group("mark", "name", "feature", "prolog_feature"))
            category = operand if category is None else Functor(category, slash, operand)
            _remembered(category)
            slash = ""
        if max(len(enclosing), category.depth if category else 0) > MAX_CATEGORY_DEPTH:
            raise _malformed(text, position, f"nested more than {MAX_CATEGORY_DEPTH} deep")
        position = token.end()
    if category is None or slash:
        raise _malformed(text, end, "expected a category")
    if enclosing:
        raise _malformed(text, end, "expected a closing bracket")
    return Functor(category, BACKWARD, category) if conjunct else category


def _remembered(category: Category) -> Category:
    if len(category.text) < _LONGEST_OPERAND:
        _operands[_bracketed(category)] = category
    return category


@lru_cache(maxsize=1_024)
def _atom(mark: str | None, name: str, feature: str | None, prolog_feature: str | None) -> Atom:
    if mark:
        return Atom(mark)
    name = name.strip("-")
    # A few letters gain a combining mark in upper case, which could not be read back.
    name = name.upper() if len(name.upper()) == len(name) else name
    if name in MARK_NAMES:
        return Atom(MARK_NAMES[name])
    features = read_bundle(feature or prolog_feature or "")
    return Atom("conj" if name == "CONJ" else name, write_bundle(features))


def _malformed(text: str, position: int, reason: str) -> InputError:
    position += len(text[position:]) - len(text[position:].lstrip())
    shown = text if len(text) <= 80 else f"{text[:77]}..."
    return InputError(f"malformed category '{shown}' at column {position + 1}: {reason}")
