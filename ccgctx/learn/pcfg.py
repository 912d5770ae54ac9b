"""The PCFG's root, type and rule distributions."""

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart import Weights
from ccgctx.grammar.heads import explain
from ccgctx.grammar.tables import NO_CHILD, Tables
from ccgctx.counts import Counts
from ccgctx.learn.dirichlet import Dirichlets

ROOT_CONCENTRATION = 1.0
TYPE_CONCENTRATION = 3.0
RULE_CONCENTRATION = 100.0
PER_PARENT_CONCENTRATION = 30.0
_TYPES = 3  # terminal, unary and binary: a production's type is its arity


class RulePrior:
    """The published prior spends nearly all its mass on children that no rule can join, so a rule
    missing from the first trees almost never returns. `per_parent` spends it on real rules."""

    def __init__(self, tables: Tables, log_pcat: NDArray[np.float64], per_parent: bool) -> None:
        size = len(tables.categories)
        self._tables = tables
        self._type_of = tables.parent.astype(np.intp) * _TYPES + tables.arity
        children = tables.productions[:, 1:]
        log_mean = np.where(children == NO_CHILD, 0, log_pcat[children]).sum(axis=1)
        concentration, type_mean = RULE_CONCENTRATION, [1 / 3, 1 / 3, 1 / 3]
        if per_parent:
            concentration, type_mean = PER_PARENT_CONCENTRATION, [0.5, UN, 0.5 - UN]
            log_mean = log_mean * PT + COMP * _is_composition(tables)
            log_totals = np.full(size * _TYPES, -np.inf)
            np.logaddexp.at(log_totals, self._type_of, log_mean)
            log_mean -= log_totals[self._type_of]
        self.rules = Dirichlets.of(self._type_of, log_mean, np.full(size * _TYPES, concentration))
        self.types = Dirichlets.of(
            np.repeat(np.arange(size), _TYPES),
            np.tile(np.log(type_mean), size),
            np.full(size, TYPE_CONCENTRATION),
        )
        self.root = Dirichlets.of(
            np.zeros(size, dtype=np.intp), log_pcat, np.array([ROOTC if per_parent else ROOT_CONCENTRATION])
        )

    def mean(self, counts: Counts) -> Weights:
        types = self.types.log_mean(self._type_counts(counts))
        rules = self.rules.log_mean(counts.productions)
        return Weights(types[self._type_of] + rules, self.root.log_mean(counts.roots))

    def flat(self) -> Weights:
        if not FLAT:
            return self.mean(Counts.zeros(self._tables))
        costly = (self._tables.arity == 1) | _is_composition(self._tables)
        return Weights(-FLAT * costly.astype(float), self.root.log_mean())

    def draw(self, counts: Counts, rng: np.random.Generator) -> Weights:
        types = self.types.log_draw(self._type_counts(counts), rng)
        rules = self.rules.log_draw(counts.productions, rng)
        return Weights(types[self._type_of] + rules, self.root.log_draw(counts.roots, rng))

    def _type_counts(self, counts: Counts) -> NDArray[np.float64]:
        sums = np.bincount(self._type_of, counts.productions, len(self.types.group))
        return sums.astype(np.float64)


def without_dead_rules(tables: Tables, weights: Weights, least: float) -> Weights:
    """Zero the weights under `least`, and every production that no root can then reach."""
    root = np.where(weights.root > np.log(least), weights.root, -np.inf)
    heavy = np.flatnonzero(weights.productions > np.log(least))
    parents, children = tables.parent[heavy], tables.productions[heavy, 1:]
    reached = np.append(root > -np.inf, True)  # the last place absorbs NO_CHILD
    size = 0
    while size < (size := np.count_nonzero(reached)):
        reached[children[reached[parents]]] = True
    productions = np.full_like(weights.productions, -np.inf)
    live = heavy[reached[parents]]
    productions[live] = weights.productions[live]
    return Weights(productions, root)


def _is_composition(tables: Tables) -> NDArray[np.bool_]:
    return np.array(
        [
            rule[2] != NO_CHILD and explain(*(tables.categories[part] for part in rule)).rule.endswith("c")
            for rule in tables.productions.tolist()
        ]
    )
PT=.5
COMP=-3
ROOTC=10.
UN=.02
FLAT=4
