"""Categories compiled for the dependency kernel.

Each part of a category is a *port*, numbered in prefix order: the whole, its result's parts, its
argument's parts. A port either receives head words from a neighbour or supplies them. A frame
says where each supplying port gets its heads: from the word itself, or from receiving ports.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import BACKWARD, FORWARD, Category, Functor
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.heads import explain_unary
from ccgctx.semantics.coindexation import (
    SELF,
    Indices,
    default_indices,
    head_slot,
    own_slots,
    slots,
)

WORD = -1
"""As a port's source: the word itself."""


class Port(NamedTuple):
    sources: tuple[int, ...] | None
    """Where its heads come from; `None` if it receives them."""
    is_gap: bool
    """Whether what it supplies makes a long-range dependency."""


class Frame(NamedTuple):
    ports: tuple[Port, ...]
    slots: tuple[tuple[int, int], ...]
    """The number and the port of each argument that gives a dependency."""


class _Part(NamedTuple):
    category: Category
    start: int
    """How many atoms come before it."""
    is_received: bool


def _parts(category: Category, start: int = 0, is_received: bool = False) -> Iterator[_Part]:
    yield _Part(category, start, is_received)
    if isinstance(category, Functor):
        yield from _parts(category.result, start, is_received)
        yield from _parts(category.argument, start + category.result.size, not is_received)


def _argument_ports(category: Category) -> list[int]:
    """The port of each argument, innermost first."""
    arguments = slots(category)
    return [len(arguments) - slot.number + 2 * slot.start for slot in arguments]


def _ports(category: Category, indices: Indices, own: int, gaps: set[int]) -> tuple[Port, ...]:
    """`own` is the port that stands for the word, and `gaps` the atoms that are long-range."""
    parts = list(_parts(category))
    keys = [indices[part.start : part.start + part.category.size] for part in parts]
    incoming: dict[Indices, tuple[int, ...]] = {}
    for port, (part, key) in enumerate(zip(parts, keys, strict=True)):
        if part.is_received:
            incoming[key] = (*incoming.get(key, ()), port)

    def sources(key: Indices) -> tuple[int, ...]:
        if key in incoming:
            return incoming[key]
        # A modifier that is itself modified is represented by its word, not by what it modifies.
        if key[0] == SELF or key[0] in key[1:]:
            return (own,)
        return incoming.get(key[:1], ())

    return tuple(
        Port(None if part.is_received else sources(key), part.start in gaps)
        for part, key in zip(parts, keys, strict=True)
    )


def _gaps(category: Category, indices: Indices) -> set[int]:
    """The atoms of every argument but the one that is modified."""
    head = head_slot(category, indices)
    arguments = [slot for slot in own_slots(category, indices) if slot != head]
    return {atom for slot in arguments for atom in range(category.size)[slot.atoms]}


@lru_cache(maxsize=16_384)
def word_frame(category: Category, indices: Indices | None = None) -> Frame:
    indices = indices or default_indices(category)
    ports = _argument_ports(category)
    return Frame(
        _ports(category, indices, WORD, _gaps(category, indices)),
        tuple((slot.number, ports[slot.number - 1]) for slot in own_slots(category, indices)),
    )


def silent_functor(parent: Category, child: Category) -> tuple[Category, Indices]:
    """A unary rule as a functor that no word pronounces, with its co-indexation."""
    functor = Functor(parent, FORWARD, child)
    return functor, default_indices(functor, is_word=False)


@lru_cache(maxsize=16_384)
def unary_frame(parent: Category, child: Category) -> Frame:
    if explain_unary(parent, child).combinator is Combinator.TYPE_RAISING:
        # In (T/(T\X))/X, the two Ts are one phrase and so are the two Xs.
        size = (parent.size - child.size) // 2
        result, raised = range(1, size + 1), range(size + 1, size + child.size + 1)
        functor: Category = Functor(parent, FORWARD, child)
        indices, gaps = (*result, *result, *raised, *raised), set[int]()
    else:
        functor, indices = silent_functor(parent, child)
        gaps = _gaps(functor, indices)
    return Frame(_ports(functor, indices, _argument_ports(functor)[-1], gaps), ())


@lru_cache(maxsize=16_384)
def coordinator_frame(conjunct: Category) -> Frame:
    r"""`(X\X)/X`: both conjuncts head the phrase, and both get its arguments."""
    functor = Functor(Functor(conjunct, BACKWARD, conjunct), FORWARD, conjunct)
    return Frame(_ports(functor, 3 * tuple(range(1, conjunct.size + 1)), WORD, set()), ())
