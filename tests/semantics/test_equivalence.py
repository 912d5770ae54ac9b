"""Derivations that differ only by composition or type-raising mean the same."""

import itertools
import random

import pytest
from trees import category, links

from ccgctx import Derivation, logical_form
from ccgctx.grammar.category import BACKWARD, FORWARD, Functor
from ccgctx.grammar.combinators import Combinator, functor_rules

ARGUMENTS = ["NP", "NP", "N", "PP", "S[em]", "BARE", r"S[to]\NP", "S[dcl]/NP", "N/N"]
OPPOSITE = {FORWARD: BACKWARD, BACKWARD: FORWARD}


def applied(functor, argument):
    is_forward = functor.category.slash == FORWARD
    children = (functor, argument) if is_forward else (argument, functor)
    return Derivation(functor.category.result, children)


def generated(goal, rng, names, depth):
    """A derivation by application and coordination alone, in any word order."""
    if depth == 0 or goal.size > 7 or rng.random() < 0.1:
        return Derivation(goal, (), next(names))
    if rng.random() < 0.1:
        joiner = Derivation(category("conj"), (), next(names))
        first, second = (generated(goal, rng, names, depth - 1) for _ in range(2))
        return applied(Derivation(Functor(goal, BACKWARD, goal), (joiner, second)), first)
    argument = goal if rng.random() < 0.3 else category(rng.choice(ARGUMENTS))
    functor = Functor(goal, rng.choice([FORWARD, BACKWARD]), argument)
    return applied(*(generated(part, rng, names, depth - 1) for part in (functor, argument)))


def parts(node):
    """The functor and the argument, if the node is an application."""
    rule = node.built_by
    if rule.combinator is Combinator.APPLICATION:
        return node.children[rule.functor_side], node.children[1 - rule.functor_side]
    return None


def composed(functor, other, degree):
    children = (functor, other) if functor.category.slash == FORWARD else (other, functor)
    for rule in functor_rules(max_degree=3):
        if rule.degree == degree and rule.direction == functor.category.slash:
            parent = rule.combine(*(child.category for child in children))
            # The same three categories may also be read as another rule, with another meaning.
            if parent and (node := Derivation(parent, children)).built_by == rule:
                return node
    return None


def rearranged(node, rng):
    """Raise arguments, and turn f(g(x)) into (f∘g)(x). Crossed composition moves words too."""
    node = Derivation(
        node.category, tuple(rearranged(child, rng) for child in node.children), node.word
    )
    if not parts(node):
        return node
    functor, argument = parts(node)
    if rng.random() < 0.4:
        raised = Functor(node.category, OPPOSITE[functor.category.slash], functor.category)
        functor, argument = Derivation(raised, (argument,)), functor
    outer = []
    while parts(argument) and len(outer) < 3 and rng.random() < 0.8:
        inner, last = parts(argument)
        if not composed(functor, inner, len(outer) + 1):
            break
        argument, outer = inner, [last, *outer]
    node = composed(functor, argument, len(outer)) if outer else applied(functor, argument)
    for last in outer:
        node = applied(node, last)
    return node


@pytest.mark.parametrize("seed", range(6))
def test_the_same_dependencies_and_forms(seed):
    rng = random.Random(seed)
    used = set()
    for _ in range(50):
        names = (f"word{number}" for number in itertools.count())
        plain = generated(category("S[dcl]"), rng, names, 4)
        other = rearranged(plain, rng)
        used |= {node.rule for node in other.nodes()}
        assert links(other) == links(plain), f"\n{plain}\n{other}"
        assert str(logical_form(other)) == str(logical_form(plain)), f"\n{plain}\n{other}"
    assert used >= {"tr", "fc", "bc", "fxc", "bxc", "conj"}
    assert any(rule.startswith("g") for rule in used)
