"""What two categories learn from each other when they meet: features, and variables' values."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from ccgctx.grammar.category import VAR, Atom, Category, Functor, unifies, without_idle_variables
from ccgctx.grammar.features import Bundle, Feature, agree, values_of


@lru_cache(maxsize=65_536)
def merged(first: Category, second: Category) -> Category:
    """Two categories that unify, as one with the features of both."""
    if first is first.bare or first is second:
        return second
    if second is second.bare:
        return first
    others = second.atoms()

    def merge(atom: Atom) -> Atom:
        features = atom.features | next(others).features
        decided = {feature.attribute for feature in features if not feature.is_variable}
        return atom.with_features(
            feature
            for feature in features
            if not (feature.is_variable and feature.attribute in decided)
        )

    return first.map_atoms(merge)


def bind_variables(
    first: Category, first_part: Category, second: Category, second_part: Category
) -> tuple[Category, Category] | None:
    """`first` and `second`, with the values that their variables get as the two parts meet.

    `None` if the parts do not unify. Variables that stay open are renamed, so that the two
    categories share just those that have met.
    """
    if (value := value_of_var(first_part, second_part)) is not None:
        first, first_part = with_var(first, value), with_var(first_part, value)
    elif (value := value_of_var(second_part, first_part)) is not None:
        second, second_part = with_var(second, value), with_var(second_part, value)
    if not unifies(first_part, second_part):
        return None
    bindings = _Bindings(first, second)
    if not all(map(bindings.meet, first_part.atoms(), second_part.atoms())):
        return None
    return bindings.fill(0, first), bindings.fill(1, second)


def apply_pattern(pattern: Category, child: Category, parent: Category) -> Category | None:
    """What the unary rule `pattern -> parent` makes of `child`, if the two unify."""
    if not pattern.has_variables:
        return parent if unifies(pattern, child) else None
    bound = bind_variables(parent, pattern, child, child)
    return without_idle_variables(bound[0]) if bound else None


def value_of_var(pattern: Category, category: Category) -> Category | None:
    """The part of `category` that stands where `pattern` first has NLTK's `var`."""
    if pattern is VAR:
        return category
    if isinstance(pattern, Functor) and isinstance(category, Functor):
        return value_of_var(pattern.result, category.result) or value_of_var(
            pattern.argument, category.argument
        )
    return None


def with_var(category: Category, value: Category) -> Category:
    return category.map_atoms(lambda atom: value if atom is VAR else atom)


@dataclass
class _Binding:
    variable: Feature
    """Its name for as long as it has no value."""
    value: Bundle = frozenset()

    def narrow(self, features: Bundle) -> bool:
        if not agree(self.value, features):
            return False
        self.value |= features
        return True


class _Bindings:
    """The feature variables of two categories: side 0 and side 1.

    `case=X1` and `mod=X1` are two variables, as depccg's Japanese categories need them to be.
    """

    def __init__(self, *categories: Category) -> None:
        self._bindings: dict[tuple[int, Feature], _Binding] = {}
        for side, category in enumerate(categories):
            for atom in category.atoms():
                for variable in atom.variables:
                    self._binding(side, variable)

    def _binding(self, side: int, variable: Feature) -> _Binding:
        if (side, variable) not in self._bindings:
            taken = {binding.variable for binding in self._bindings.values()}
            name, numbers = variable, count(1)
            while name in taken:
                name = Feature(variable.attribute, f"X{next(numbers)}")
            self._bindings[side, variable] = _Binding(name)
        return self._bindings[side, variable]

    def meet(self, first: Atom, second: Atom) -> bool:
        """Bind each atom's variables to the other's features; `False` if they clash."""
        for side, atom, other in ((0, first, second), (1, second, first)):
            for variable in atom.variables:
                if variable.attribute:
                    offered = values_of(variable.attribute, other.features)
                else:
                    offered = other.features.difference(other.variables)
                if not self._binding(side, variable).narrow(offered):
                    return False
        return all(
            self._link(self._binding(0, ours), self._binding(1, theirs))
            for ours in first.variables
            for theirs in second.variables
            if ours.attribute == theirs.attribute
        )

    def _link(self, kept: _Binding, dropped: _Binding) -> bool:
        for key, binding in self._bindings.items():
            if binding is dropped:
                self._bindings[key] = kept
        return kept.narrow(dropped.value)

    def fill(self, side: int, category: Category) -> Category:
        def fill_atom(atom: Atom) -> Atom:
            features = set(atom.features.difference(atom.variables))
            stated = {feature.attribute for feature in features} - {""}
            for variable in atom.variables:
                binding = self._binding(side, variable)
                values = binding.value or {binding.variable}
                features.update(value for value in values if value.attribute not in stated)
            return atom.with_features(features)

        return category.map_atoms(fill_atom)
