"""Every category and rule instance that a rule set derives from some lexical categories.

The chart runs on a fixed table of rule instances. Application and the unary rules give few of
them. Composition can give very many, so its instances wait in a queue, and are admitted, the most
useful first, until none is left or the budget is spent.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from itertools import count
from typing import Generic, TypeVar

from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_CATEGORY_DEPTH
from ccgctx.grammar.category import BACKWARD, CONJ, FORWARD, VAR, Category, Functor, unifies
from ccgctx.grammar.combinators import COORDINATION, MERGE, Combinator, Rule
from ccgctx.grammar.rules import RuleSet

Instance = tuple[Category, ...]
"""A parent, then its one or two children."""
Filed = TypeVar("Filed", bound=Category)

# Composition of degree 2 could add arguments without end.
SPARE_ARGUMENTS = 2
# And `var` could stand for ever larger categories.
VAR_GROWTH = 3


def composition_budget(tag_count: int) -> int:
    """Training's work grows with the categories times the supertags, so the budget shrinks."""
    return min(max(400_000 // max(tag_count, 1), 2_000), 20_000)


def derive(tags: Iterable[Category], rules: RuleSet) -> set[Instance]:
    """All rule instances over `tags`, as far as the budget for composition goes."""
    tags = sorted(set(tags))
    closure = _Closure(tags, rules)
    closure.compose(composition_budget(len(tags)))
    if COORDINATION in rules.binary and CONJ in closure.known:
        closure.coordinate()
    closure.absorb_punctuation()
    return closure.instances


class _Use(IntEnum):
    """What a composition is good for, most pressing first."""

    SOUGHT = auto()
    """A word or a unary rule takes its result, as a relative pronoun takes `S/NP`."""
    EXTRACTION = auto()
    """It carries such a gap one step up."""
    COORDINATION = auto()
    """It carries up any other gap, which conjuncts may share."""
    OTHER = auto()
    """It scrambles arguments, or brackets in another way what has a derivation already."""


class _Written:
    """What the dictionary and the unary rules spell out, as against what composition makes."""

    def __init__(self, tags: list[Category], rules: RuleSet) -> None:
        written = [*tags, *(parent for _, parent in rules.unary)]
        results = {result for category in written for result in category.results()}
        functors = [result for result in results if isinstance(result, Functor)]
        sought = {functor.argument for functor in functors if not functor.is_modifier}
        sought |= {child for child, _ in rules.unary}
        self.most_arguments = max(map(_argument_count, written), default=0)
        self.largest = max((category.size for category in written), default=0)
        self.results = results
        self._argument_shapes = {functor.argument.bare for functor in functors}
        self._sought: defaultdict[Category, list[Category]] = defaultdict(list)
        self._gaps: set[tuple[str, Category]] = set()
        for category in sought:
            self._sought[category.bare].append(category)
            if isinstance(category, Functor):
                self._gaps.add((category.slash, category.argument.bare))

    def use_of(self, rule: Rule, parent: Category, functor: Functor, other: Category) -> _Use:
        if not rule.degree or not isinstance(parent, Functor):
            return _Use.SOUGHT
        if other.is_modifier or parent.is_modifier:
            return _Use.OTHER
        if any(unifies(parent, sought) for sought in self._sought.get(parent.bare, ())):
            return _Use.SOUGHT
        if rule.is_crossed and not (functor.is_modifier or functor.is_type_raised):
            return _Use.OTHER
        has_gap = (parent.slash, parent.argument.bare) in self._gaps
        if has_gap and parent.result.bare in self._argument_shapes:
            return _Use.EXTRACTION
        return _Use.COORDINATION


class _Closure:
    def __init__(self, tags: list[Category], rules: RuleSet) -> None:
        self.instances: set[Instance] = set()
        self.known = set(tags)
        self._rules = rules
        self._written = _Written(tags, rules)
        self._agenda = list(tags)
        self._pairings = [
            _Pairing(rule)
            for rule in rules.binary
            if rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION)
        ]
        self._queue: list[tuple[tuple[int, ...], Instance]] = []
        self._arrivals = count()
        self._is_queue_open = True
        # These owe their place to the queue. They get no more rules than they need.
        self._composed: set[Category] = set()
        self._is_composing = False

    def compose(self, budget: int) -> None:
        """Add all that is free, and `budget` instances from the queue with what they lead to."""
        self._exhaust()
        self._is_composing = True
        while self._queue and budget:
            _, instance = heapq.heappop(self._queue)
            if instance not in self.instances:
                budget -= 1
                self._add(*instance)
                self._exhaust()
        self._is_queue_open = False

    def coordinate(self) -> None:
        """This comes after composition, and only once, so it never applies to its own products."""
        plain, composed = sorted(self.known - self._composed), sorted(self._composed)
        for conjuncts in (plain, composed):
            self._is_composing = conjuncts is composed
            for category in conjuncts:
                self._add(Functor(category, BACKWARD, category), CONJ, category)
            self._exhaust()

    def absorb_punctuation(self) -> None:
        """A category that only composition builds leaves its punctuation to its parts."""
        marks = [category for category in self.known if category.is_punctuation]
        absorbing = self.known - self._composed
        for rule in self._rules.binary:
            if rule.combinator is Combinator.PUNCTUATION:
                self.instances.update(
                    (kept, mark, kept) if rule.direction == FORWARD else (kept, kept, mark)
                    for kept in absorbing
                    for mark in marks
                )

    def _exhaust(self) -> None:
        merges = MERGE in self._rules.binary
        while self._agenda:
            category = self._agenda.pop()
            for parent in self._rules.unary_parents(category):
                self._add(parent, category)
            if merges:
                self._add(category, category, category)
            composes = self._is_queue_open or category not in self._composed
            for pairing in self._pairings:
                if composes or not pairing.rule.degree:
                    for functor, other in pairing.pairs_with(category):
                        self._join(pairing.rule, functor, other)

    def _join(self, rule: Rule, functor: Functor, other: Category) -> None:
        is_free = self._is_free(rule, functor, other)
        if not (is_free or self._is_queue_open):
            return
        too_large = max(functor.size, other.size) > VAR_GROWTH * self._written.largest
        if too_large and not is_free and (_has_var(functor) or _has_var(other)):
            return
        children = (functor, other) if rule.direction == FORWARD else (other, functor)
        parent = rule.combine(*children, pass_features=self._rules.pass_features)
        if parent is None:
            return
        if is_free:
            self._add(parent, *children)
        elif _argument_count(parent) <= self._written.most_arguments + SPARE_ARGUMENTS:
            use = self._written.use_of(rule, parent, functor, other)
            if functor in self._composed:
                use = _Use.OTHER
            tier = {_Use.SOUGHT: 0, _Use.OTHER: 2}.get(use, 1)
            gap_size = other.size - functor.argument.size
            order = (tier, gap_size, use, parent.size, functor.size, next(self._arrivals))
            heapq.heappush(self._queue, (order, (parent, *children)))

    def _is_free(self, rule: Rule, functor: Functor, other: Category) -> bool:
        """Whether the step cannot give a new shape: application, or a verb taking an adverb."""
        if not rule.degree:
            return functor.is_modifier or not (
                _has_var(functor.argument) and _has_var(functor.result)
            )
        return (
            functor.is_modifier
            and functor not in self._composed
            and other not in self._composed
            and (rule.is_crossed or not other.is_modifier)
        )

    def _add(self, parent: Category, *children: Category) -> None:
        if parent.depth > MAX_CATEGORY_DEPTH or len(parent.text) > MAX_CATEGORY_CHARACTERS:
            return  # no reader would take it back
        self.instances.add((parent, *children))
        if parent not in self.known:
            self.known.add(parent)
            self._agenda.append(parent)
            if self._is_composing and parent.depth and parent not in self._written.results:
                self._composed.add(parent)


class _Pairing:
    """Finds the pairs that one rule might join, by the category that cancels between them."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self._seeking: _Index[Functor] = _Index()
        self._offering: _Index[Category] = _Index()

    def pairs_with(self, category: Category) -> Iterator[tuple[Functor, Category]]:
        """Take note of `category`, and yield each (functor, other) that it completes."""
        if (offer := self.rule.offer(category)) is not None:
            self._offering.add(offer, category)
            yield from ((functor, category) for functor in self._seeking.matching(offer))
        if isinstance(category, Functor) and category.slash == self.rule.direction:
            self._seeking.add(category.argument, category)
            yield from ((category, other) for other in self._offering.matching(category.argument))


class _Index(Generic[Filed]):
    """Categories filed under a key, and found by any key that might unify with it."""

    def __init__(self) -> None:
        self._by_shape: dict[Category, dict[Category, list[Filed]]] = {}

    def add(self, key: Category, category: Filed) -> None:
        shape = VAR if _has_var(key) else key.bare
        self._by_shape.setdefault(shape, {}).setdefault(key, []).append(category)

    def matching(self, wanted: Category) -> Iterator[Filed]:
        for shape in self._by_shape if _has_var(wanted) else (wanted.bare, VAR):
            for key, categories in self._by_shape.get(shape, {}).items():
                if shape is not wanted.bare or _has_var(key) or unifies(key, wanted):
                    yield from categories


def _has_var(category: Category) -> bool:
    """Whether it holds NLTK's `var`, the one variable that is no feature."""
    return category.bare.has_variables


def _argument_count(category: Category) -> int:
    count = 0
    while isinstance(category, Functor):
        category, count = category.result, count + 1
    return count
