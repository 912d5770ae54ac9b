"""The dependencies that a derivation itself makes, with what each dependent is to its head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from ccgctx.grammar.category import Category, Functor
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.heads import explain
from ccgctx.ud.from_ccg.shapes import is_clausal, target


class Role(Enum):
    ARGUMENT = auto()
    MODIFIER = auto()
    CONJUNCT = auto()
    PUNCTUATION = auto()
    FRAGMENT = auto()
    """Joined by no rule."""


@dataclass(eq=False, slots=True)
class Token:
    position: int
    form: str
    supertag: Category
    given: str
    """The UPOS tag that the dictionary or the treebank suggests, if any."""
    phrase: Category
    """The category of its phrase; for an argument, as the head sought it."""
    head: Token | None = field(default=None, repr=False)
    dependents: list[Token] = field(default_factory=list, repr=False)
    role: Role = Role.FRAGMENT
    is_coordinator: bool = False
    is_full_verb: bool = False
    upos: str = ""
    relation: str = ""
    """Set early where the shape of a category settles it."""

    def attach(self, head: Token | None) -> None:
        if self.head is not None:
            self.head.dependents.remove(self)
        self.head = head
        if head is not None:
            head.dependents.append(self)

    def has(self, *relations: str) -> bool:
        return any(dependent.relation in relations for dependent in self.dependents)


@dataclass(slots=True)
class _Phrase:
    head: Token
    seekers: tuple[Token, ...]
    """For each argument that the phrase still seeks, innermost first: the word that seeks it.
    After composition that need not be the head."""


def read_arcs(derivation: Derivation, given: Sequence[str], is_labelled: bool) -> list[Token]:
    """`is_labelled` says that the `given` tags are a dictionary's, and so speak of categories."""
    tokens: list[Token] = []
    phrases: list[_Phrase] = []
    for node in derivation.nodes():
        if not node.children:
            token = Token(
                len(tokens) + 1, node.word, node.category, given[len(tokens)], node.category
            )
            token.is_full_verb = is_labelled and token.given == "VERB"
            tokens.append(token)
            phrases.append(_Phrase(token, (token,) * _arity(node.category)))
            continue
        if len(node.children) == 2:
            right = phrases.pop()
            phrases[-1] = _join(node, phrases[-1], right)
        phrase = phrases[-1]
        if len(phrase.seekers) != _arity(node.category):
            phrase.seekers = (phrase.head,) * _arity(node.category)
    return tokens


def _join(node: Derivation, left: _Phrase, right: _Phrase) -> _Phrase:
    first, second = node.children
    rule, side = explain(node.category, first.category, second.category)
    if rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION):
        if rule.functor_side:
            return _apply(second, right, left, rule.degree)
        return _apply(first, left, right, rule.degree)
    if rule.combinator is Combinator.COORDINATION:
        left.head.is_coordinator = True
        _link(right.head, left.head, Role.ARGUMENT, second.category)
        return left
    head, other = (right, left) if side else (left, right)
    role = Role.PUNCTUATION if rule.combinator is Combinator.PUNCTUATION else Role.FRAGMENT
    _link(other.head, head.head, role, node.children[1 - side].category)
    return head


def _apply(node: Derivation, functor: _Phrase, other: _Phrase, degree: int) -> _Phrase:
    """`node` is the functor's. Composition passes on `degree` of the other's arguments."""
    category, word = node.category, functor.head
    assert isinstance(category, Functor)
    if category.is_type_raised and not _governs(word, category):
        assert isinstance(category.argument, Functor)
        if len(node.children) == 1:
            _link(word, other.head, Role.ARGUMENT, category.argument.argument)
        else:
            _link(word, other.head, Role.MODIFIER, category)
        return other
    if category.is_modifier and not _governs(word, category):
        _link(word, other.head, Role.CONJUNCT if word.is_coordinator else Role.MODIFIER, category)
        return other
    seeker = functor.seekers[-1]
    if seeker.supertag.is_modifier:
        seeker = word
    _link(other.head, seeker, Role.ARGUMENT, category.argument)
    passed = other.seekers[len(other.seekers) - degree :]
    return _Phrase(word, functor.seekers[:-1] + passed)


def _governs(word: Token, category: Functor) -> bool:
    r"""A full verb of the shape `(S\NP)/(S[inf]\NP)` only looks like a modifier.

    But one that takes its other arguments on the far side, as the converb `(S/S)\NP` does, is one.
    """
    if not word.is_full_verb or category not in (results := list(word.supertag.results())):
        return False
    earlier = results[: results.index(category)]
    return (
        all(isinstance(each, Functor) and each.slash == category.slash for each in earlier)
        and is_clausal(category.argument)
        and target(category.argument).feature not in ("adj", "pt", "pss")
    )


def _link(dependent: Token, head: Token, role: Role, phrase: Category) -> None:
    dependent.head, dependent.role, dependent.phrase = head, role, phrase
    head.dependents.append(dependent)


@lru_cache(maxsize=16_384)
def _arity(category: Category) -> int:
    return sum(1 for _ in category.results()) - 1
