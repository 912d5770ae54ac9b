"""The PCFG's type and rule distributions."""

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart.counts import Counts
from ccgctx.chart.weights import Weights
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.heads import explain
from ccgctx.grammar.tables import NO_CHILD, Tables
from ccgctx.learn.dirichlet import Dirichlets

TYPE_CONCENTRATION = 3.0
RULE_CONCENTRATION = 100.0
PER_PARENT_CONCENTRATION = 30.0
# Unary rules start out rare, so that only those a language needs catch on.
PER_PARENT_TYPES = [0.5, 0.01, 0.49]
# Composing where applying would do changes the heads, so it must stay a last resort.
COMPOSITION_COST = -3.0
_TYPES = 3  # terminal, unary and binary: a production's type is its arity


class RulePrior:
    """The published prior spends nearly all its mass on children that no rule can join, so a rule
    missing from the first trees almost never returns. `per_parent` spends it on real rules."""

    def __init__(self, tables: Tables, log_pcat: NDArray[np.float64], per_parent: bool) -> None:
        size = len(tables.categories)
        self._type_of = tables.parent.astype(np.intp) * _TYPES + tables.arity
        children = tables.productions[:, 1:]
        log_mean = np.where(children == NO_CHILD, 0, log_pcat[children]).sum(axis=1)
        concentration, type_mean = RULE_CONCENTRATION, [1 / 3, 1 / 3, 1 / 3]
        self._costs = np.zeros(len(log_mean))
        if per_parent:
            self._costs = COMPOSITION_COST * _head_shifts(tables)
            concentration, type_mean = PER_PARENT_CONCENTRATION, PER_PARENT_TYPES
            log_mean = log_mean / 2  # flatter, since the dictionary vouches for its categories
            log_totals = np.full(size * _TYPES, -np.inf)
            np.logaddexp.at(log_totals, self._type_of, log_mean)
            log_mean -= log_totals[self._type_of]
        self.rules = Dirichlets.of(self._type_of, log_mean, np.full(size * _TYPES, concentration))
        self.types = Dirichlets.of(
            np.repeat(np.arange(size), _TYPES),
            np.tile(np.log(type_mean), size),
            np.full(size, TYPE_CONCENTRATION),
        )

    def log_weights(self, counts: Counts, rng: np.random.Generator | None) -> NDArray[np.float64]:
        """Of each production: a posterior draw or, without `rng`, the posterior mean."""
        if rng is None:
            types = self.types.log_mean(self._type_counts(counts))
            rules = self.rules.log_mean(counts.productions)
        else:
            types = self.types.log_draw(self._type_counts(counts), rng)
            rules = self.rules.log_draw(counts.productions, rng)
        return np.asarray(types[self._type_of] + rules + self._costs, dtype=np.float64)

    def _type_counts(self, counts: Counts) -> NDArray[np.float64]:
        sums = np.bincount(self._type_of, counts.productions, len(self.types.group))
        return sums.astype(np.float64)


def _head_shifts(tables: Tables) -> NDArray[np.float64]:
    """How many times each production pays for composing, which can give a word the wrong head.

    Once if the functor is the head, and so takes on the other's dependents. Twice if bracketing
    to the other side nearly always does the same work with the right heads: if a modifier ends up
    as the head, if the result only looks like a modifier, or if the functor is itself composed.
    """
    listed = tables.categories[: tables.tag_count]
    shapes = {result for tag in listed for result in tag.bare.results()}
    shifts = np.zeros(len(tables.productions))
    for index, production in enumerate(tables.productions[tables.arity == 2].tolist()):
        parent, *children = (tables.categories[part] for part in production)
        rule, head = explain(parent, *children)
        if rule.combinator is not Combinator.COMPOSITION:
            continue
        if parent.is_modifier or children[head].is_modifier:
            shifts[index] = 1 if rule.is_crossed else 2  # crossed, as in "does n't"
        elif head == rule.functor_side:
            shifts[index] = 1 if children[head].bare in shapes else 2
    return shifts


def without_dead_rules(tables: Tables, weights: Weights, least: float) -> Weights:
    """Zero the weights under `least`, and every production that no root can then reach."""
    log_least = np.log(max(least, 1e-37))  # the chart's precision
    root = np.where(weights.root > log_least, weights.root, -np.inf)
    heavy = np.flatnonzero(weights.productions > log_least)
    parents, children = tables.parent[heavy], tables.productions[heavy, 1:]
    reached = np.append(root > -np.inf, True)  # the last place absorbs NO_CHILD
    while not reached[children[reached[parents]]].all():
        reached[children[reached[parents]]] = True
    productions = np.full_like(weights.productions, -np.inf)
    live = heavy[reached[parents]]
    productions[live] = weights.productions[live]
    return Weights(productions, root)
