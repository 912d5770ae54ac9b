"""A form in any notation as a list of slots, which can be changed and written back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from ccgctx.feedback.notation import NAME, NOT_COPIED, VALUE, Notation
from ccgctx.feedback.tokens import BRACKETS, QUOTE_MARKS, Form, is_balanced

_ENDS_A_VALUE = {*BRACKETS.values(), ",", ";", NAME}
# How many marks, such as quotes and brackets, may stand on each side of a slot or inside it.
_MARKS = 3


class Slot(NamedTuple):
    """A name with a value, as in `( room hall )`, `room = "hall"` or `room(hall)`."""

    name: str
    value: Form
    start: int
    """Where the value stands in the request, or `NOT_COPIED`."""
    parent: str
    marks: tuple[Form, Form, Form]
    """The punctuation before the name, after it, and after the value."""

    @property
    def form(self) -> Form:
        return (*self.marks[0], self.name, *self.marks[1], *self.value, *self.marks[2])

    @property
    def span(self) -> range:
        return range(self.start, self.start + len(self.value) * (self.start != NOT_COPIED))


class Token(NamedTuple):
    """Any token outside the slots."""

    text: str
    context: tuple[str, str] | None = None
    """For a name, its parent and the kind of token before it."""

    @property
    def form(self) -> Form:
        return (self.text,)


Item = Slot | Token


class Inventory:
    """The slots and other names of some forms, and what stands between two slots."""

    def __init__(self, notation: Notation, pairs: Sequence[tuple[Form, Form]]) -> None:
        """Each pair is a request's words and its form."""
        self.notation = notation
        divided = [_divide(notation, *pair) for pair in pairs]
        gaps = list(map(_gaps, divided))
        counts = Counter(gap for some in gaps for gap in some.values())
        self.separator = max(counts, key=counts.__getitem__, default=())
        self.items = [
            [item for i, item in enumerate(items) if some.get(i) != self.separator]
            if self.separator
            else items
            for items, some in zip(divided, gaps, strict=True)
        ]
        self.by_name: dict[str, list[tuple[int, Slot]]] = defaultdict(list)
        """Each slot, with the number of its pair."""
        self.by_parent: dict[str, list[Slot]] = defaultdict(list)
        self.by_context: dict[tuple[str, str], list[str]] = defaultdict(list)
        for number, items in enumerate(self.items):
            for item in items:
                if isinstance(item, Slot):
                    self.by_name[item.name].append((number, item))
                    self.by_parent[item.parent].append(item)
                elif item.context and item.text not in self.by_context[item.context]:
                    self.by_context[item.context].append(item.text)

    def write(self, items: Sequence[Item]) -> Form:
        form: list[str] = []
        for before, item in zip([None, *items], items, strict=False):
            if isinstance(before, Slot) and isinstance(item, Slot):
                form += self.separator
            form += item.form
        return tuple(form)


def differ_in_order_only(notation: Notation, words: Form, one: Form, other: Form) -> bool:
    """Whether two forms are equal once neighbouring slots of different names are sorted."""
    if not notation.facts or sorted(one) != sorted(other):
        return one == other

    def in_order(items: list[Item]) -> list[Form]:
        runs = (
            sorted(run, key=lambda slot: slot[0]) if kind is Slot else run
            for kind, run in groupby(items, type)
        )
        return [item.form for run in runs for item in run]

    first, second = map(in_order, Inventory(notation, [(words, one), (words, other)]).items)
    return first == second


def _gaps(items: list[Item]) -> dict[int, Form]:
    """What stands between neighbouring slots of one bracket, by its place: a token or nothing."""
    places = [i for i, item in enumerate(items) if isinstance(item, Slot)]
    gaps = {a + 1: items[a + 1].form * (b - a - 1) for a, b in pairwise(places) if b - a <= 2}
    return {place: gap for place, gap in gaps.items() if is_balanced(gap)}


@lru_cache(maxsize=1 << 14)
def _divide(notation: Notation, words: Form, form: Form) -> list[Item]:
    sources = notation.align(words, form)
    places, facts = zip(*notation.walk(words, form), strict=True)
    kinds = [place.kind for place in places]
    items: list[Item] = []
    at = 0
    while at < len(form):
        if kinds[at] != NAME:
            items.append(Token(form[at]))
            at += 1
            continue
        (_, before, _), (_, parent, _) = facts[at]
        spare = next((n for n, item in enumerate(reversed(items)) if _is_taken(item)), len(items))
        parent = parent.rpartition(" ")[2]  # the topic, if there is one
        bounds = _bounds(notation, form, kinds, at, min(spare, _MARKS))
        if bounds and places[bounds[1]].topic == places[at].topic:
            first, start, stop, last = bounds
            marks = form[first:at], form[at + 1 : start], form[stop:last]
            is_run = sources[start:stop] == [*range(sources[start], sources[start] + stop - start)]
            source = sources[start] if is_run else NOT_COPIED
            items[len(items) - len(marks[0]) :] = [
                Slot(form[at], form[start:stop], source, parent, marks)
            ]
            at = last
        else:
            items.append(Token(form[at], (parent, before)))
            at += 1
    return items


def _is_taken(item: Item) -> bool:
    return isinstance(item, Slot) or item.context is not None


def _bounds(
    notation: Notation, form: Form, kinds: list[str], name: int, spare: int
) -> tuple[int, int, int, int] | None:
    """If the name has a value: where its slot starts, the value starts and stops, and it stops."""
    start = next((i for i in range(name + 1, len(form)) if kinds[i] in (NAME, VALUE)), name)
    between = set(form[name + 1 : start])
    if not 0 < start - name <= _MARKS + 1 or between & {*BRACKETS.values(), ",", ";"}:
        return None
    stop = next(
        i for i in range(start + 1, len(kinds)) if kinds[i] != VALUE or kinds[start] != VALUE
    )
    if notation.parent_inside and between & {*BRACKETS}:
        return None
    if kinds[start] == NAME:  # a name is a value, as in `state = on`, if nothing depends on it
        after = next(kind for kind in kinds[stop:] if kind not in QUOTE_MARKS)
        if after not in _ENDS_A_VALUE and stop < len(form):
            return None
    least = int(notation.parent_inside and spare > 0 and form[name - 1] in BRACKETS)
    for first in range(name - least, name - spare - 1, -1):
        for last in range(stop, min(stop + _MARKS, len(form)) + 1):
            if {NAME, VALUE}.isdisjoint(kinds[stop:last]) and is_balanced(form[first:last]):
                return first, start, stop, last
    return None
