"""Every category and rule instance that a rule set derives from some lexical categories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_CATEGORY_DEPTH
from ccgctx.grammar.category import CONJ, FORWARD, Category, Functor, unifies
from ccgctx.grammar.combinators import Combinator, peel
from ccgctx.grammar.rules import RuleSet

Instance = tuple[Category, ...]
"""A parent, then its one or two children."""


def derive(tags: Iterable[Category], rules: RuleSet) -> set[Instance]:
    """All rule instances over the known categories.

    Composition could build ever larger categories, so it may build only what some lexical category
    seeks, or leave a category as it is under a modifier. It never builds a modifier or composes
    into one, which could have been applied first.
    """
    closure = _Closure(tags, rules)
    base = list(closure.known)
    if CONJ in closure.known:
        # Coordination comes last, so that it never applies to its own products.
        for category in base:
            closure.join(CONJ, category, coordinate=True)
        closure.exhaust()
    return closure.instances


class _Closure:
    def __init__(self, tags: Iterable[Category], rules: RuleSet) -> None:
        self.rules = rules
        self.instances: set[Instance] = set()
        self.known = set(tags)
        self.agenda = sorted(self.known)
        self.degrees = {rule.degree for rule in rules.binary}
        self.arguments: defaultdict[Category, set[Category]] = defaultdict(set)
        for category in self.known:
            while isinstance(category, Functor):
                if not category.is_modifier:
                    self.arguments[category.argument.bare].add(category.argument)
                category = category.result
        # Indexes over the categories that have left the agenda.
        self.done: list[Category] = []
        self.punctuation: list[Category] = []
        self.seeking: defaultdict[Category, list[Functor]] = defaultdict(list)
        self.offering: defaultdict[Category, list[Category]] = defaultdict(list)
        self.exhaust()

    def exhaust(self) -> None:
        while self.agenda:
            category = self.agenda.pop()
            for parent in self.rules.unary_parents(category):
                self._add(parent, category)
            for left, right in self._partners(category):
                self.join(left, right)

    def join(self, left: Category, right: Category, *, coordinate: bool = False) -> None:
        for rule, parent in self.rules.binary_steps(left, right):
            if rule.combinator is Combinator.COORDINATION and not coordinate:
                continue
            if rule.combinator is not Combinator.COMPOSITION or self._is_worth_composing(
                parent, *((left, right) if rule.direction == FORWARD else (right, left))
            ):
                self._add(parent, left, right)

    def _is_worth_composing(self, parent: Category, functor: Category, other: Category) -> bool:
        if other.is_modifier or parent.is_modifier:
            return False
        if functor.is_modifier:
            return parent is other
        return any(unifies(parent, argument) for argument in self.arguments[parent.bare])

    def _add(self, parent: Category, *children: Category) -> None:
        if parent.depth > MAX_CATEGORY_DEPTH or len(parent.text) > MAX_CATEGORY_CHARACTERS:
            return  # no reader would take it back
        self.instances.add((parent, *children))
        if parent not in self.known:
            self.known.add(parent)
            self.agenda.append(parent)

    def _partners(self, category: Category) -> Iterator[tuple[Category, Category]]:
        """Index `category`, and yield the pairs with it that some rule might join."""
        self.done.append(category)
        if category.is_punctuation:
            self.punctuation.append(category)
        for other in self.done if category.is_punctuation else self.punctuation:
            yield category, other
            yield other, category
        yield category, category
        matches: list[tuple[Functor, Category]] = []
        for degree in self.degrees:
            if peeled := peel(category.bare, degree):
                self.offering[peeled[0]].append(category)
                matches += [(functor, category) for functor in self.seeking[peeled[0]]]
        if isinstance(category, Functor):
            self.seeking[category.argument.bare].append(category)
            matches += [(category, other) for other in self.offering[category.argument.bare]]
        for functor, other in matches:
            yield (functor, other) if functor.slash == FORWARD else (other, functor)
