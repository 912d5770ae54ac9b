"""Restating a derivation in the terms that Boxer understands."""

import operator
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice
from typing import NamedTuple

from ccgctx.grammar.category import FORWARD, Atom, Category, Functor, S
from ccgctx.grammar.combinators import Combinator, peel
from ccgctx.grammar.derivation import Derivation

Link = tuple[int, int]
"""Two atoms, by their number from the left, that must have the same feature."""

# Boxer has no meaning for a particle's category, but treats a lone preposition as one.
_STAND_INS = {Atom("PR"): Atom("PP")}


def boxer_form(derivation: Derivation) -> Derivation:
    """The same words by Boxer's rules only, with features passed down; itself, if it is so."""
    steps = _steps(derivation)
    restated = _restated(derivation, steps)
    passed = _with_features_passed_down(
        restated, steps if restated is derivation else _steps(restated)
    )
    # Features that were hidden may clash, and then the step is no longer one of Boxer's.
    return restated if passed is restated else _restated(passed, _steps(passed))


class _Step(NamedTuple):
    """What is to be known of a node from its own and its children's categories."""

    atoms: tuple[Atom, ...]
    """Of its own category."""
    children: int
    links: tuple[Link, ...]
    may_need_restating: bool
    has_open_clause: bool
    has_fixed_clause: bool


def _steps(derivation: Derivation) -> list[_Step]:
    """One for each node, children first."""
    return [
        _step(node.category, node.children[0].category, node.children[1].category)
        if len(node.children) == 2
        else _step(node.category, node.children[0].category)
        if node.children
        else _step(node.category)
        for node in derivation.nodes()
    ]


@lru_cache(maxsize=65_536)
def _step(parent: Category, *children: Category) -> _Step:
    node = Derivation(parent, tuple(map(Derivation, children)))
    may_need_restating = (
        _known_to_boxer(parent) is not parent
        or node.built_by.combinator in (Combinator.MERGE, Combinator.OTHER)
        or (parent.is_punctuation and bool(children))
    )
    are_open = {_is_open(atom) for atom in _atoms(parent) if atom.bare is S}
    return _Step(
        _atoms(parent),
        len(children),
        _step_links(node),
        may_need_restating,
        has_open_clause=True in are_open,
        has_fixed_clause=False in are_open,
    )


def _restated(derivation: Derivation, steps: Sequence[_Step]) -> Derivation:
    if any(step.may_need_restating for step in steps):
        return derivation.fold(_by_boxers_rules)
    return derivation


def _rebuilt(node: Derivation, category: Category, children: Sequence[Derivation]) -> Derivation:
    """The node itself, unless its category or a child has changed."""
    if category is node.category and all(map(operator.is_, children, node.children)):
        return node
    return Derivation(category, tuple(children), node.word)


@lru_cache(maxsize=65_536)
def _known_to_boxer(category: Category) -> Category:
    return _with_atoms(category, tuple(_STAND_INS.get(atom, atom) for atom in _atoms(category)))


def _by_boxers_rules(node: Derivation, children: Sequence[Derivation]) -> Derivation:
    category = _known_to_boxer(node.category)
    rule = node.built_by
    if rule.combinator in (Combinator.MERGE, Combinator.OTHER):
        left, right = children
        functor = Derivation(Functor(category, FORWARD, right.category), (left,))
        return Derivation(category, (functor, right))
    if rule.combinator is Combinator.PUNCTUATION and children[rule.functor_side].children:
        # Boxer absorbs one mark at a time.
        marks = children[rule.functor_side].leaves()
        if all(mark.category.is_punctuation for mark in marks):
            phrase = children[1 - rule.functor_side]
            for mark in marks if rule.functor_side else reversed(marks):
                pair = (phrase, mark) if rule.functor_side else (mark, phrase)
                phrase = Derivation(category, pair)
            return phrase
    return _rebuilt(node, category, children)


def _with_features_passed_down(derivation: Derivation, steps: Sequence[_Step]) -> Derivation:
    r"""Boxer takes a bare `S\NP` for `S[dcl]\NP`, so a modifier must name what it modifies."""
    if not (any(s.has_open_clause for s in steps) and any(s.has_fixed_clause for s in steps)):
        return derivation
    atoms = [atom for step in steps for atom in step.atoms]
    # Linked atoms form a group, which follows a leader that has a feature if any of them has.
    leaders = list(range(len(atoms)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for link in _links(steps):
        first, second = map(leader, link)
        if _is_open(atoms[first]):
            leaders[first] = second
        elif _is_open(atoms[second]):
            leaders[second] = first
    resolved = atoms.copy()
    for number, above in enumerate(leaders):
        if above != number and not _is_open(found := atoms[leader(number)]):
            resolved[number] = found
    if resolved == atoms:
        return derivation
    remaining = iter(resolved)
    return derivation.fold(
        lambda node, children: _rebuilt(
            node, _with_atoms(node.category, tuple(islice(remaining, node.category.size))), children
        )
    )


def _links(steps: Sequence[_Step]) -> Iterator[Link]:
    """The links in a whole derivation, whose atoms are numbered node by node, children first."""
    waiting: list[range] = []
    end = 0
    for step in steps:
        own = range(end, end + len(step.atoms))
        end = own.stop
        first_child = len(waiting) - step.children
        if step.links:
            numbers = list(chain(own, *waiting[first_child:]))
            yield from [(numbers[one], numbers[other]) for one, other in step.links]
        waiting[first_child:] = [own]


def _step_links(node: Derivation) -> tuple[Link, ...]:
    """The links in one step, whose atoms are numbered from the parent's to the last child's."""
    is_new = len(node.children) < 2 or node.built_by.combinator is Combinator.COORDINATION
    links = list(_inner_links(node.category)) if is_new else []
    for first, at, second, other_at in _matched_parts(node):
        if first.bare is second.bare:
            links += [(at + step, other_at + step) for step in _clause_places(first)]
    return tuple(links)


def _matched_parts(node: Derivation) -> Iterator[tuple[Category, int, Category, int]]:
    """The pairs of categories that a node's rule unifies, each with its first atom's number."""
    rule, parent = node.built_by, node.category
    children = [child.category for child in node.children]
    starts = accumulate((child.size for child in children), initial=parent.size)
    below = list(zip(children, starts, strict=False))
    if rule.combinator is Combinator.PUNCTUATION:
        yield parent, 0, *below[1 - rule.functor_side]
    elif rule.combinator is Combinator.COORDINATION and isinstance(parent, Functor):
        yield parent.argument, parent.result.size, *below[1]
    elif rule.combinator is Combinator.TYPE_RAISING:
        yield below[0][0], parent.size - below[0][0].size, *below[0]
    elif rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION):
        (functor, at), (other, other_at) = below[rule.functor_side], below[1 - rule.functor_side]
        peeled, built = peel(other, rule.degree), peel(parent, rule.degree)
        if isinstance(functor, Functor) and peeled and built:
            yield functor.argument, at + functor.result.size, peeled[0], other_at
            yield functor.result, at, built[0], 0
            for ours, theirs in zip(built[1], peeled[1], strict=True):
                passed_on = theirs.argument, other_at + theirs.result.size
                yield ours.argument, ours.result.size, *passed_on


@lru_cache(maxsize=65_536)
def _inner_links(category: Category) -> tuple[Link, ...]:
    """A modifier or a raised category gives the feature that it takes; a variable is one value."""
    if not isinstance(category, Functor):
        return ()
    result, argument = category.result, category.argument
    inside = ((result.size + one, result.size + other) for one, other in _inner_links(argument))
    links = [*_inner_links(result), *inside]
    passes_on = category.is_modifier or category.is_type_raised
    for one in _clause_places(result):
        atom = _atoms(result)[one]
        for other in _clause_places(argument):
            is_same = _is_open(atom) and atom is _atoms(argument)[other]
            if is_same and (atom.feature or (passes_on and one == other)):
                links.append((one, result.size + other))
    return tuple(links)


@lru_cache(maxsize=4_096)
def _is_open(atom: Atom) -> bool:
    return all(feature.is_variable for feature in atom.features)


@lru_cache(maxsize=65_536)
def _atoms(category: Category) -> tuple[Atom, ...]:
    return tuple(category.atoms())


@lru_cache(maxsize=65_536)
def _clause_places(category: Category) -> tuple[int, ...]:
    return tuple(number for number, atom in enumerate(_atoms(category)) if atom.bare is S)


@lru_cache(maxsize=65_536)
def _with_atoms(category: Category, atoms: tuple[Atom, ...]) -> Category:
    remaining = iter(atoms)
    return category.map_atoms(lambda _: next(remaining))
