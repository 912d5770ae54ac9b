r"""Co-indexation: which atoms of a category stand for the same phrase.

It is written as one index for each atom, left to right. The `wants` of *Mary wants to read*,
`(S\NP)/(S\NP)` with unlike features, has (0, 1, 2, 1): it heads the sentence, and its subject is
its complement's subject too. The conventions are those of Hockenmaier and Steedman's CCGbank.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import Atom, Category, Functor

Indices = tuple[int, ...]

SELF = 0
"""The index of the word itself."""


class Slot(NamedTuple):
    """One argument of a category."""

    number: int
    """Counted from 1, from the innermost."""
    functor: Functor
    """The part of the category that seeks it."""

    @property
    def category(self) -> Category:
        return self.functor.argument

    @property
    def start(self) -> int:
        """How many of the whole category's atoms come before it."""
        return self.functor.result.size

    @property
    def atoms(self) -> slice:
        return slice(self.start, self.functor.size)


@lru_cache(maxsize=16_384)
def slots(category: Category) -> tuple[Slot, ...]:
    """The arguments, innermost first."""
    if not isinstance(category, Functor):
        return ()
    inner = slots(category.result)
    return (*inner, Slot(len(inner) + 1, category))


def target(category: Category) -> Atom:
    """What is left once every argument is found."""
    return next(category.atoms())


def is_noun_phrase(category: Category) -> bool:
    return isinstance(category, Atom) and category.name in ("NP", "DP")


def is_nominal(category: Category) -> bool:
    return is_noun_phrase(category) or (isinstance(category, Atom) and category.name == "N")


def received(category: Category, is_received: bool = False) -> Iterator[bool]:
    """For each atom, whether the word receives it from its neighbours rather than supplies it."""
    if isinstance(category, Functor):
        yield from received(category.result, is_received)
        yield from received(category.argument, not is_received)
    else:
        yield is_received


def head_slot(category: Category, indices: Indices) -> Slot | None:
    """The argument that heads the phrase, as a modifier's does; `None` if the word heads it."""
    for slot in reversed(slots(category)):
        if indices[slot.start] == indices[0] != SELF:
            return slot
    return None


def own_slots(category: Category, indices: Indices) -> list[Slot]:
    """The arguments that are the word's own: all but those it passes on to what it modifies."""
    head = head_slot(category, indices)
    return [
        slot
        for slot in slots(category)
        if not (head and slot.number < head.number and indices[slot.start] in indices[head.atoms])
    ]


@lru_cache(maxsize=16_384)
def default_indices(category: Category, is_word: bool = True) -> Indices:
    """Co-indexation by the category's shape. A unary rule is a functor that is not a word."""
    indices = list(range(category.size))
    arguments = slots(category)
    heads = [slot for slot in arguments if _yields_head(slot) and not _is_causative(slot, category)]
    head = heads[-1] if heads else None
    if head:
        indices[: head.start] = indices[head.start : 2 * head.start]
    linked: set[Slot] = set()
    for slot in arguments[head.number - 1 if head else 0 :]:
        if slot in linked:
            continue
        gaps = [gap for gap in slots(slot.category) if slot != head or gap.start >= slot.start]
        # An outer argument is met first, as an object is before a subject.
        fillers = list(arguments[slot.number :])
        if slot != head:
            fillers += reversed(arguments[: slot.number - 1])
        for gap in reversed(gaps):
            start = slot.start + gap.start
            if filler := _filler(gap.category, fillers):
                indices[start : start + gap.category.size] = indices[filler.atoms]
                fillers.remove(filler)
                linked.add(filler)
            elif is_word and gap is gaps[-1] and (slot == head or _is_pronoun(slot)):
                indices[start] = SELF
    return renumbered(indices)


def _yields_head(slot: Slot) -> bool:
    """Whether the functor is a modifier, a raised argument or a determiner."""
    result, argument = slot.functor.result, slot.category
    if result is argument:
        return True
    if is_noun_phrase(result) and target(argument).name == "N":
        return not argument.is_modifier
    if isinstance(argument, Functor):
        return result is argument.result and (slot.functor.is_type_raised or not result.depth)
    # A noun that takes a special kind of noun, as a month takes a number, modifies nothing.
    selects = result is argument.bare and not is_noun_phrase(result)
    return is_nominal(result) and is_nominal(argument) and not selects


def _is_causative(slot: Slot, category: Category) -> bool:
    r"""Whether `X/X` is a verb that has the form of its complement, as in *to let him go*.

    A preposition would seek its object on the other side, or leave the form open.
    """
    outer = slots(category)[slot.number :]
    kind = target(slot.category)
    has_form = slot.category.depth and kind.feature and not kind.has_variables
    return bool(has_form and outer) and (
        is_noun_phrase(outer[0].category) and outer[0].functor.slash == slot.functor.slash
    )


def _filler(gap: Category, candidates: list[Slot]) -> Slot | None:
    """The nearest argument like the one that is missing; a nominal stands in for any atom."""
    nominal = [slot for slot in candidates if is_nominal(slot.category) and not gap.depth]
    alike = [] if is_nominal(gap) else [s for s in candidates if s.category.bare is gap.bare]
    return next(iter(alike + nominal), None)


def _is_pronoun(slot: Slot) -> bool:
    """Whether the word makes a question or a free relative of an incomplete clause."""
    result = slot.functor.result
    return is_noun_phrase(result) or result.bare is target(slot.category).bare


def renumbered(indices: list[int]) -> Indices:
    """The same co-indexation, numbered from 1 in order of appearance."""
    numbers = {SELF: SELF}
    return tuple(numbers.setdefault(index, len(numbers)) for index in indices)


# An atom or a closing bracket, then its index: CCGbank's `NP_12:B`, or `NP{12}`.
_INDEXED = re.compile(
    r"(?P<open>\()|(?:(?P<close>\))|(?P<atom>[^\s()/\\{}\[]+?)(?:\s*\[[^\]]*\])*)"
    r"(?:_(?P<number>\d+)(?::[BU])?)?(?:\s*\{\s*(?P<name>[^{}*\s]*)[^{}]*\})?"
    r"(?:\s*\{[^{}]*\}|<\d+>)*(?=[\s)/\\]|$)"
)


def read_indices(text: str, category: Category) -> Indices | None:
    """The indices written in `text`, a spelling of `category`; `None` if it has none."""
    if not category.depth or ("_" not in text and "{" not in text):
        return None
    names: list[str | None] = []
    opened: list[int] = []
    for match in _INDEXED.finditer(text):
        name = match["number"] or match["name"]
        if match["open"]:
            opened.append(len(names))
        elif match["atom"]:
            names.append(name)
        elif opened and (first := opened.pop()) < len(names):
            # An index on a bracket belongs to the head of what is inside.
            names[first] = names[first] or name
    if len(names) != category.size or not any(names):
        return None
    incoming = {name for name, comes in zip(names, received(category), strict=True) if comes}
    own = {"_", "0", names[0]} - incoming - {None}
    indices = [
        place if name is None else SELF if name in own else len(names) + names.index(name)
        for place, name in enumerate(names)
    ]
    modified = head_slot(category, default_indices(category))
    if modified and names[0] is None and names[modified.start] is None:
        # Unlike subjects, as in `((S\NP)/(S\NP{x}))/NP{x}`, make it a verb of its own.
        taken = slice(modified.start, 2 * modified.start)
        if not modified.functor.is_modifier or names[: modified.start] == names[taken]:
            indices[: modified.start] = [
                ours if name else theirs
                for name, ours, theirs in zip(names, indices, indices[taken], strict=False)
            ]
        else:
            indices[0] = SELF
    return renumbered(indices)


def format_indices(category: Category, indices: Indices, pattern: str = "{%d}") -> str:
    """The category with each atom's index, written by `pattern`."""
    remaining = iter(indices)

    def spell(part: Category, brackets: str) -> str:
        if isinstance(part, Functor):
            result, argument = spell(part.result, "(%s)"), spell(part.argument, "(%s)")
            return brackets % f"{result}{part.slash}{argument}"
        return part.text + pattern % next(remaining)

    return spell(category, "%s")
