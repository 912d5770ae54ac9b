"""Restating a derivation in the terms that Boxer understands."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from ccgctx.grammar.category import FORWARD, Atom, Category, Functor, S
from ccgctx.grammar.combinators import Combinator, peel
from ccgctx.grammar.derivation import Derivation

Link = tuple[int, int]
"""Two atoms, by their number from the left, that must have the same feature."""

# Boxer has no meaning for a particle's category, but treats a lone preposition as one.
_STAND_INS = {Atom("PR"): Atom("PP")}


def boxer_form(derivation: Derivation) -> Derivation:
    """The same words and meaning, by Boxer's rules only, and with the feature on every `S`."""
    return _with_features_passed_down(derivation.fold(_by_boxers_rules))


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
    return Derivation(category, tuple(children), node.word)


def _with_features_passed_down(derivation: Derivation) -> Derivation:
    r"""Boxer takes a bare `S\NP` for `S[dcl]\NP`, so a modifier must name what it modifies."""
    nodes = list(derivation.nodes())
    atoms = [atom for node in nodes for atom in _atoms(node.category)]
    distinct = [atom for atom in set(atoms) if atom.bare is S]
    if all(map(_is_open, distinct)) or not any(map(_is_open, distinct)):
        return derivation
    # Linked atoms form a group, which follows a leader that has a feature if any of them has.
    leaders = list(range(len(atoms)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    starts = list(accumulate((node.category.size for node in nodes), initial=0))
    for link in _links(nodes, starts):
        first, second = map(leader, link)
        if _is_open(atoms[first]):
            leaders[first] = second
        elif _is_open(atoms[second]):
            leaders[second] = first
    resolved = (
        atoms[leader(number)] if atom.bare is S and not _is_open(atoms[leader(number)]) else atom
        for number, atom in enumerate(atoms)
    )
    return derivation.fold(
        lambda node, children: Derivation(
            _with_atoms(node.category, tuple(next(resolved) for _ in range(node.category.size))),
            tuple(children),
            node.word,
        )
    )


def _links(nodes: Sequence[Derivation], starts: Sequence[int]) -> Iterator[Link]:
    """The links in a whole derivation, whose atoms are numbered node by node, children first."""
    waiting: list[int] = []
    for node, start in zip(nodes, starts, strict=False):
        children = [waiting.pop() for _ in node.children][::-1]
        waiting.append(start)
        if len(children) < 2 or node.built_by.combinator is Combinator.COORDINATION:
            yield from ((start + one, start + other) for one, other in _inner_links(node.category))
        for first, at, second, other_at in _matched_parts(node, start, children):
            if first.bare is second.bare:
                yield from ((at + step, other_at + step) for step in _clause_places(first))


def _matched_parts(
    node: Derivation, start: int, child_starts: Sequence[int]
) -> Iterator[tuple[Category, int, Category, int]]:
    """The pairs of categories that a node's rule unifies, each with its first atom's number."""
    rule, parent = node.built_by, node.category
    below = list(zip((child.category for child in node.children), child_starts, strict=True))
    if rule.combinator is Combinator.PUNCTUATION:
        yield parent, start, *below[1 - rule.functor_side]
    elif rule.combinator is Combinator.COORDINATION and isinstance(parent, Functor):
        yield parent.argument, start + parent.result.size, *below[1]
    elif rule.combinator is Combinator.TYPE_RAISING:
        yield below[0][0], start + parent.size - below[0][0].size, *below[0]
    elif rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION):
        (functor, at), (other, other_at) = below[rule.functor_side], below[1 - rule.functor_side]
        peeled, built = peel(other, rule.degree), peel(parent, rule.degree)
        if isinstance(functor, Functor) and peeled and built:
            yield functor.argument, at + functor.result.size, peeled[0], other_at
            yield functor.result, at, built[0], start
            for ours, theirs in zip(built[1], peeled[1], strict=True):
                passed_on = theirs.argument, other_at + theirs.result.size
                yield ours.argument, start + ours.result.size, *passed_on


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


def _is_open(atom: Atom) -> bool:
    return not atom.feature


@lru_cache(maxsize=65_536)
def _atoms(category: Category) -> tuple[Atom, ...]:
    return tuple(category.atoms())


@lru_cache(maxsize=65_536)
def _clause_places(category: Category) -> tuple[int, ...]:
    return tuple(number for number, atom in enumerate(_atoms(category)) if atom.bare is S)


@lru_cache(maxsize=65_536)
def _with_atoms(category: Category, atoms: tuple[Atom, ...]) -> Category:
    if not isinstance(category, Functor):
        return atoms[0]
    cut = category.result.size
    result = _with_atoms(category.result, atoms[:cut])
    return Functor(result, category.slash, _with_atoms(category.argument, atoms[cut:]))
