"""The grammar as integer tables, where strings and category objects stop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import require
from ccgctx.grammar.category import Category
from ccgctx.grammar.closure import Instance, derive
from ccgctx.grammar.heads import explain
from ccgctx.grammar.rules import RuleSet

NO_CHILD = -1


@dataclass(frozen=True)
class Tables:
    """Numbered categories and productions.

    The first `tag_count` categories are the supertags. Productions are the binary rules, then the
    unary rules with children before parents, then one terminal production for each supertag.
    """

    categories: Sequence[Category]
    tag_count: int
    productions: NDArray[np.int32]
    """Shape (productions, 3): parent, left child, right child, with `NO_CHILD` for none."""
    head_side: NDArray[np.int8]
    """For each production, 1 if its right child is the head."""

    @classmethod
    def build(
        cls,
        tags: Iterable[Category],
        rules: RuleSet,
        attested: Mapping[Instance, int] | None = None,
    ) -> Tables:
        """The rules' closure over `tags`, and any further instances that gold trees attest."""
        tags, attested = sorted(set(tags)), attested or {}
        instances = derive(set(tags).union(*attested), rules) | attested.keys()
        categories = tags + sorted(set().union(*instances).difference(tags))
        number = {category: index for index, category in enumerate(categories)}
        numbered = sorted(tuple(number[part] for part in instance) for instance in instances)
        binary = [rule for rule in numbered if len(rule) == 3]

        def precedence(rule: tuple[int, ...]) -> tuple[int, int]:
            """The rule set's own order, then the gold trees' commonest."""
            parent, child = (categories[part] for part in rule)
            for place, built in rules.unary_steps(child):
                if built is parent:
                    return 0, place
            return 1, -attested[parent, child]

        unary = _children_first(
            sorted((rule for rule in numbered if len(rule) == 2), key=precedence)
        )
        productions = [
            *binary,
            *((parent, child, NO_CHILD) for parent, child in unary),
            *((tag, NO_CHILD, NO_CHILD) for tag in range(len(tags))),
        ]
        head_side = np.zeros(len(productions), dtype=np.int8)
        head_side[: len(binary)] = [
            explain(categories[parent], categories[left], categories[right]).head
            for parent, left, right in binary
        ]
        return cls(categories, len(tags), np.array(productions, dtype=np.int32), head_side)

    def check(self) -> None:
        """Raise `ValueError` unless the tables are laid out as `build` lays them out."""
        count = len(self.productions)
        require(self.productions, np.int32, (count, 3), NO_CHILD, len(self.categories) - 1)
        require(self.head_side, np.int8, (count,), 0, 1)
        present, rules = self.productions != NO_CHILD, self.first_terminal
        unary = self.productions[self.arity == 1, :2].tolist()
        last_built = {parent: index for index, (parent, _) in enumerate(unary)}
        runs = [parent for parent, _ in groupby(parent for parent, _ in unary)]
        if not (
            0 < self.tag_count <= count
            and present[:, 0].all()
            and (present[:, 1] >= present[:, 2]).all()
            and (np.diff(self.arity) <= 0).all()
            and np.count_nonzero(self.arity) == rules
            and np.array_equal(self.parent[rules:], np.arange(self.tag_count))
            and len(runs) == len(last_built)
            and all(last_built.get(child, -1) < index for index, (_, child) in enumerate(unary))
        ):
            raise ValueError("the rules are out of order")

    @cached_property
    def number(self) -> dict[Category, int]:
        return {category: index for index, category in enumerate(self.categories)}

    @cached_property
    def production_number(self) -> dict[tuple[int, ...], int]:
        # An old model may hold one category twice, as `NP[sg,fem]` and `NP[fem,sg]`.
        numbers = np.array([*map(self.number.get, self.categories), NO_CHILD])
        return {tuple(rule): index for index, rule in enumerate(numbers[self.productions].tolist())}

    @cached_property
    def parents_and_arities(self) -> list[tuple[Category, int]]:
        parents = [self.categories[parent] for parent in self.parent.tolist()]
        return list(zip(parents, self.arity.tolist(), strict=True))

    @cached_property
    def parent(self) -> NDArray[np.int32]:
        return np.ascontiguousarray(self.productions[:, 0])

    @cached_property
    def arity(self) -> NDArray[np.int8]:
        return np.asarray((self.productions[:, 1:] != NO_CHILD).sum(axis=1), dtype=np.int8)

    @property
    def first_terminal(self) -> int:
        return len(self.productions) - self.tag_count

    @cached_property
    def longest_unary_chain(self) -> int:
        height: defaultdict[int, int] = defaultdict(int)
        for parent, child, _ in self.productions[self.arity == 1].tolist():
            height[parent] = max(height[parent], height[child] + 1)
        return max(height.values(), default=0)


def _children_first(unary: list[tuple[int, ...]]) -> list[tuple[int, int]]:
    """Order (parent, child) rules for one bottom-up pass, less any that closes a cycle."""
    children: defaultdict[int, list[int]] = defaultdict(list)
    for parent, child in unary:
        below, frontier = set[int](), {child}
        while frontier:
            below |= frontier
            frontier = {lower for upper in frontier for lower in children[upper]} - below
        if parent not in below:
            children[parent].append(child)
    order = TopologicalSorter(children).static_order()
    return [(parent, child) for parent in order for child in children[parent]]
