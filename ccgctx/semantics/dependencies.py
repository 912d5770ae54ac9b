"""Predicate-argument dependencies: which words fill the slots of each word's category."""

from functools import partial
from typing import NamedTuple

from ccgctx._util.errors import InputError
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import Meanings
from ccgctx.semantics._heads import fill_slots
from ccgctx.semantics.polymorphism import instantiated, is_polymorphic
from ccgctx.text.analysis import Annotated


class Dependency(NamedTuple):
    """Words count from 1."""

    functor: int
    category: Category
    """The functor's supertag."""
    slot: int
    """Which of the category's arguments, counted from the innermost: a verb's subject is 1."""
    argument: int
    long_range: bool
    """Whether the argument was handed over by another word or a unary rule, as by an auxiliary,
    a control verb or a relative pronoun."""


_from_fields = partial(tuple.__new__, Dependency)  # twice as fast as calling the class


def dependencies(source: Annotated) -> list[Dependency]:
    """The dependencies of an analysis or a derivation, in order of functor, slot and argument."""
    return list(map(_from_fields, filled_slots(source)))


def filled_slots(source: Annotated) -> list[tuple[int, Category, int, int, bool]]:
    """The same as plain tuples, which are quicker to make."""
    derivation, meanings = derivation_and_meanings(source)
    indices = [meaning.indices for meaning in meanings.words] if meanings else None
    filled = fill_slots(derivation, indices, True)
    if filled is None:
        tags = derivation.supertags()
        indices = indices and [
            None if is_polymorphic(tag) else own for tag, own in zip(tags, indices, strict=True)
        ]
        filled = [
            (functor, tags[functor - 1], slot, argument, is_far)
            for functor, _, slot, argument, is_far in fill_slots(
                instantiated(derivation), indices, False
            )
            or ()
        ]
    return filled


def derivation_and_meanings(source: Annotated) -> tuple[Derivation, Meanings | None]:
    if isinstance(source, Derivation):
        return source, None
    if source.derivation is None:
        raise InputError("this sentence has no derivation")
    return source.derivation, source.meanings
