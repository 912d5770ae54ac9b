"""New training rows out of known ones: values swapped between requests, and simulated corrections.

The swapping is Jia and Liang's (2016) data recombination.
"""

import random
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from ccgctx.feedback.notation import NOT_COPIED, Notation
from ccgctx.feedback.slots import Inventory, Item, Slot, Token
from ccgctx.feedback.synthesis.wordings import Cues, Speaker
from ccgctx.feedback.tokens import Form, is_balanced, name_words
from ccgctx.feedback.vocabulary import Reading, is_marker

# How often a simulated parse has one mistake, two, three and four.
_MISTAKES = (3, 3, 3, 1)
_MISTAKE_KINDS = {
    "rename": 5,
    "shift": 3,
    "shift and rename": 2,
    "split": 4,
    "merge": 6,
    "drop": 4,
    "add": 2,
    "symbol": 0.8,
}
# A parser that only ever corrects towards the gold form learns the requests, not the corrections.
_TOWARDS_A_MISTAKE = 0.2
# A user may accept a mistake, or want it mended without saying so.
_LEFT_STANDING = 0.03
_UNSAID = 0.06
_SWAPPED_VALUE = 0.5
_TRIES = 5
# In a chat, users often change their minds. A row's real feedback shows whether these ones do.
_CHANGES_MIND, _CHANGES_MIND_UNSEEN = 0.25, 0.05
_LATER_TURN = 0.6
_ADDS_A_SLOT = 0.55
_SAME_START = 0.3
_ECHO = 0.6

Change = tuple[list[Item], list[Item]]
"""What the wrong parse has at some place, and what the user meant there."""
Simulation = tuple[Reading, list[Change], list[list[str]]]
"""A request, its parse from start to end, and the clauses of the correction."""


class Synthesis:
    """Makes rows like the numbered one of `pairs`, each a reading and its right form."""

    def __init__(
        self,
        notation: Notation,
        pairs: Sequence[tuple[Reading, Form]],
        rng: np.random.Generator,
        cues: Cues | None = None,
    ) -> None:
        self.readings = [reading for reading, _ in pairs]
        self.inventory = Inventory(notation, [(reading.request, form) for reading, form in pairs])
        self.random = random.Random(int(rng.integers(2**63)))
        self.speaker = Speaker(self.random, self.readings, notation.symbols, cues or {})

    def recombined(self, number: int) -> tuple[Reading, Form]:
        reading, items = self._swap_values(number)
        return reading, self.inventory.write(items)

    def corrected(self, number: int) -> tuple[Reading, Form]:
        """A wrong parse of the request with a correction, and the form that the user meant."""
        for _ in range(_TRIES):
            rate = _CHANGES_MIND_UNSEEN if self.readings[number].feedback else _CHANGES_MIND
            simulate = self._change_mind if self.random.random() < rate else self._mend
            reading, items = self._swap_values(number)
            if self.random.random() < rate * _LATER_TURN:
                items = [new for item in items for new in self._as_corrected_before(item)]
            reading, changes, clauses = simulate(reading, items)
            shown, meant = (
                self.inventory.write([item for change in changes for item in change[side]])
                for side in (0, 1)
            )
            said = self.speaker.sentence(clauses)
            unsaid = {*meant}.difference(reading.request, said, shown, self.speaker.symbols)
            if meant and meant != shown and not unsaid:
                return reading._replace(feedback=said, predicted=shown, confirmed=False), meant
        # Some forms leave no room for a mistake.
        meant = self.inventory.write(self.inventory.items[number])
        return self.readings[number]._replace(feedback=(), predicted=(), confirmed=False), meant

    def _as_corrected_before(self, item: Item) -> list[Item]:
        """An earlier turn may have changed or dropped a slot, and that must outlast this one."""
        if not isinstance(item, Slot) or (chance := self.random.random()) > 0.6:
            return [item]
        _, like = self.random.choice(self.inventory.by_name[item.name])
        value = self.speaker.value_like(like, any_shape=True)
        return [item._replace(value=value, start=NOT_COPIED)] * (chance > 0.1)

    def _mend(self, reading: Reading, items: list[Item]) -> Simulation:
        """The parser has made mistakes, and the user points them out."""
        changes: list[Change] = [([item], [item]) for item in items]
        [count] = self.random.choices(range(1, 1 + len(_MISTAKES)), _MISTAKES)
        clauses: list[list[str]] = []
        kinds = self.random.choices([*_MISTAKE_KINDS], [*_MISTAKE_KINDS.values()], k=4 * count)
        # If nothing has gone wrong by the end, a symbol does: some forms have no slots.
        for turn, kind in enumerate([*kinds, "symbol"]):
            wanted = count if turn < len(kinds) else 1
            if len(clauses) < wanted and (change := self._spoil(kind, changes, reading.request)):
                clauses += self._correct(change)
        return reading, changes, clauses

    def _change_mind(self, reading: Reading, items: list[Item]) -> Simulation:
        """The parse is right, but the user now wants other values, or slots that went unsaid."""
        changes: list[Change] = [([item], [item]) for item in items]
        slots = [(place, item) for place, item in enumerate(items) if isinstance(item, Slot)]
        chosen = self.random.sample(slots, min(self.random.choice((1, 1, 2, 2, 3)), len(slots)))
        chosen.sort(key=lambda pair: -pair[1].start)
        request, echoes, clauses, values = reading, self.random.random() < _ECHO, [], {}
        for place, slot in chosen:
            number, like = self.random.choice(self.inventory.by_name[slot.name])
            # A new phrase often starts as the old one did.
            kept = self.random.randrange(len(slot.value)) * (self.random.random() < _SAME_START)
            value = slot.value[:kept] + self.speaker.value_like(like, any_shape=not echoes)
            new = slot._replace(value=value, start=NOT_COPIED)
            old: Slot | None = slot
            may_add = slot.span and len(slots) > 1 and request is reading
            if may_add and self.random.random() < _ADDS_A_SLOT:
                unsaid = _widened(reading, items, slot.span, self.random.choice((1, 2, 3, 3)), 0)
                request, old = request.spliced(unsaid, request, range(0)), None
            elif new.value == slot.value:
                continue
            changes[place] = [old] if old else [], [new]
            values[slot.span] = new.value
            if echoes and like.span:
                context = self.readings[number], self.inventory.items[number]
                said = (self._echo(*context, {like.span: some.value}) for some in (new, slot))
                clauses.append(self.speaker.echo(next(said), next(said) if old else ()))
            else:
                clauses.append(self.speaker.clause(old, new, may_be_vague=False))
        if echoes and values and all(values) and self.random.random() < 0.5:
            clauses = [self.speaker.echo(self._echo(reading, items, values), ())]
        return request, changes, clauses

    def _echo(self, reading: Reading, items: list[Item], values: dict[range, Form]) -> Form:
        """A stretch of a request, as "Bach in the office", with these values in their places."""
        spans = sorted(values, key=lambda span: -span.start)
        reach = self.random.choice((0, 1, 1, 2, 2, 3)), self.random.choice((0, 0, 1))
        stretch = _widened(reading, items, range(spans[-1].start, spans[0].stop), *reach)
        words = list(reading.request[: stretch.stop])
        for span in spans:
            words[span.start : span.stop] = values[span]
        return tuple(word for word in words[stretch.start :] if not is_marker(word))

    def _swap_values(self, number: int) -> tuple[Reading, list[Item]]:
        reading, items = self.readings[number], list(self.inventory.items[number])
        for place in range(len(items)):
            slot = items[place]
            if not isinstance(slot, Slot) or self.random.random() >= _SWAPPED_VALUE:
                continue
            source, new = self.random.choice(self.inventory.by_name[slot.name])
            others = [(i, o) for i, o in enumerate(items) if isinstance(o, Slot) and i != place]
            if not (slot.span and new.span) or any({*o.span} & {*slot.span} for _, o in others):
                continue
            reading = reading.spliced(slot.span, self.readings[source], new.span)
            items[place] = slot._replace(value=new.value)
            for i, other in others:
                if other.start > slot.start:
                    items[i] = other._replace(start=other.start + len(new.span) - len(slot.span))
        return reading, items

    def _spoil(self, kind: str, changes: list[Change], words: Form) -> Change | None:
        """Make one mistake, in place, where there is none yet. None if the form has no room."""
        sound = {i: shown[0] for i, (shown, meant) in enumerate(changes) if shown == meant != []}
        if kind == "symbol":
            return self._spoil_symbol(changes, sound)
        slots = {i: item for i, item in sound.items() if isinstance(item, Slot)}
        if not slots:
            return None
        place, slot = self.random.choice([*slots.items()])
        (shown, meant), span = changes[place], slot.span
        used = [item for pair in changes for item in pair[0] + pair[1] if isinstance(item, Slot)]
        taken = {at for other in used for at in other.span}
        free = {at for at, word in enumerate(words) if at not in taken and _may_fill(word)}
        marks = {at for at, word in enumerate(words) if word in (".", ",", "?")} - taken
        siblings = self.inventory.by_parent[slot.parent]
        # A rare name is no harder for a user to say than a common one.
        other = min(
            self.random.choices(siblings, k=2), key=lambda s: len(self.inventory.by_name[s.name])
        )
        renamed = slot._replace(name=other.name)

        def over(slot: Slot, start: int, stop: int) -> Slot:
            return slot._replace(value=words[start:stop], start=start)

        match kind:
            case "rename" if other.name != slot.name:
                shown[:] = [renamed]
            case "shift" | "shift and rename" if span:
                start = span.start + self.random.choice((-1, 0, 0, 1, 2))
                stop = span.stop + self.random.choice((-2, -1, 0, 0, 1, 1, 3))
                new = range(start, stop)
                if new == span or not {*new} & {*span} or {*new} - {*span} - free - marks:
                    return None
                shown[:] = [over(slot if kind == "shift" else renamed, start, stop)]
            case "split" if len(span) > 1:
                cuts = sorted({span.start, *self.random.choices(span[1:], k=2), span.stop})
                shown.clear()
                for start, stop in pairwise(cuts):
                    start += start + 1 < stop and self.random.random() < 0.25
                    name = self.random.choice([slot, self.random.choice(siblings)]).name
                    shown.append(over(slot._replace(name=name), start, stop))
            case "merge" if span and (after := slots.get(place + 1)) and after.span:
                between = range(span.stop, after.start)
                if after.start < span.stop or len(between) > 3 or {*between} - free - marks:
                    return None
                named = self.random.choice([slot, slot, after, renamed])
                shown[:] = [over(named, span.start, after.span.stop)]
                meant += changes.pop(place + 1)[1]
            case "drop":
                shown.clear()
            case "add" if free:
                start = self.random.choice(sorted(free))
                stop = start + 1 + (start + 1 in free and self.random.random() < 0.3)
                before = [
                    i for i, s in slots.items() if s.parent == slot.parent and s.start < start
                ]
                shown, meant = [over(other, start, stop)], []
                changes.insert(max(before) + 1 if before else place, (shown, meant))
            case _:
                return None
        return shown, meant

    def _spoil_symbol(self, changes: list[Change], sound: dict[int, Item]) -> Change | None:
        options = [
            (place, item.text, other)
            for place, item in sound.items()
            if isinstance(item, Token) and item.context
            for other in self.inventory.by_context[item.context]
            if other != item.text
        ]
        if not options:
            return None
        place, right, wrong = self.random.choice(options)
        changes[place][0][:] = [Token(wrong)]
        # A parser that mistakes a parent gives it children of its own, and nobody lists them.
        children = self.inventory.by_parent.get(wrong, [])
        names = {child.name for child in children}
        for i, slot in sound.items():
            if isinstance(slot, Slot) and slot.parent == right and names and slot.name not in names:
                changes[i][0][:] = [slot._replace(name=self.random.choice(children).name)]
        return changes[place]

    def _correct(self, change: Change) -> list[list[str]]:
        """The clauses that mend one mistake. The change may be turned round, or left standing."""
        shown, meant = change
        if self.random.random() < _LEFT_STANDING:
            meant[:] = shown
            return []
        is_true = self.random.random() > _TOWARDS_A_MISTAKE
        if not is_true:
            shown[:], meant[:] = meant[:], shown[:]
        elif self.random.random() < _UNSAID:
            return []
        if not meant:
            return [self.speaker.clause(self.random.choice(shown), None, may_be_vague=is_true)]
        clauses = []
        for new in meant:
            namesakes = [item for item in shown if item[0] == new[0]]
            is_added = len(meant) > 1 and not namesakes and self.random.random() < 0.7
            old = self.random.choice(namesakes or shown) if shown and not is_added else None
            clauses.append(self.speaker.clause(old, new, may_be_vague=is_true))
        return clauses


def _widened(reading: Reading, items: list[Item], span: range, before: int, after: int) -> range:
    """The span with up to so many words of the utterance on each side, that no value has."""
    taken = {at for item in items if isinstance(item, Slot) for at in item.span}
    free = {at for at, word in enumerate(reading.utterance) if _may_fill(word)} - taken
    left = takewhile(free.__contains__, reversed(range(span.start - before, span.start)))
    right = takewhile(free.__contains__, range(span.stop, span.stop + after))
    return range(span.start - len([*left]), span.stop + len([*right]))


def _may_fill(word: str) -> bool:
    return bool(name_words(word)) and not is_marker(word) and is_balanced((word,))
