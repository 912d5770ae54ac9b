r"""Derivations for tests, written as brackets over `word:category`.

Each pair's category follows from the rules; `[X > CATEGORY]` applies a unary rule to X.
"""

import re

from ccgctx import Analysis, Derivation, dependencies, parse_category
from ccgctx.grammar.combinators import (
    COORDINATION,
    LEFT_PUNCTUATION,
    RIGHT_PUNCTUATION,
    functor_rules,
)

RULES = [RIGHT_PUNCTUATION, LEFT_PUNCTUATION, COORDINATION, *functor_rules(max_degree=2)]
NAMES = {
    "IV": r"S[dcl]\NP",
    "TV": r"(S[dcl]\NP)/NP",
    "AUX": r"(S[dcl]\NP)/(S[b]\NP)",
    "WANTS": r"(S[dcl]\NP)/(S[to]\NP)",
    "TO": r"(S[to]\NP)/(S[b]\NP)",
    "BARE": r"S[b]\NP",
    "BARE_TV": r"(S[b]\NP)/NP",
    "ADV": r"(S\NP)\(S\NP)",
    "SUBJECT": r"S/(S\NP)",
    "DET": "NP/N",
}


def category(text):
    return parse_category(NAMES.get(text, text))


def join(left, right):
    parents = (rule.combine(left.category, right.category, pass_features=True) for rule in RULES)
    return Derivation(next(filter(None, parents)), (left, right))


def tree(text):
    stack = [[]]
    for token in re.findall(r"\S+", text):
        if token == "[":
            stack.append([])
        elif token == "]":
            match stack.pop():
                case [child, ">", parent]:
                    stack[-1].append(Derivation(category(parent), (child,)))
                case [left, right, ">", parent]:  # a step that no rule licenses
                    stack[-1].append(Derivation(category(parent), (left, right)))
                case [left, right]:
                    stack[-1].append(join(left, right))
        elif ":" in token:
            word, _, tag = token.rpartition(":")
            stack[-1].append(Derivation(category(tag), (), word))
        else:
            stack[-1].append(token)
    return join(*stack[0]) if len(stack[0]) == 2 else stack[0][0]


def links(source):
    """Dependencies as `functor.slot.argument`, with `*` if long-range."""
    words = (source.derivation if isinstance(source, Analysis) else source).words()
    return {
        f"{words[each.functor - 1]}.{each.slot}.{words[each.argument - 1]}{'*' * each.long_range}"
        for each in dependencies(source)
    }
