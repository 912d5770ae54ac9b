"""Writing the Prolog that Boxer reads."""

import re
from functools import lru_cache

from ccgctx.formats.header import format_header
from ccgctx.formats.prolog_terms import quote
from ccgctx.grammar.category import MARK_NAMES, Atom, Category, Functor
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis

OPENING = """:- encoding(utf8).
:- op(601, xfx, (/)).
:- op(601, xfx, (\\)).
:- multifile ccg/2, id/2.
:- discontiguous ccg/2, id/2.

"""

_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]*")
_NAMED_MARKS = {mark: name.lower() for name, mark in reversed(MARK_NAMES.items())}


@lru_cache(maxsize=65_536)
def _term(category: Category) -> str:
    if isinstance(category, Functor):
        result, argument = (
            f"({_term(part)})" if part.depth else _term(part)
            for part in (category.result, category.argument)
        )
        return f"{result}{category.slash}{argument}"
    assert isinstance(category, Atom)
    name = _NAMED_MARKS.get(category.name) or _name(category.name)
    return f"{name}:{_name(category.feature)}" if category.feature else name


def _name(text: str) -> str:
    return text.lower() if text.isascii() and _PLAIN_NAME.fullmatch(text.lower()) else quote(text)


def format_prolog(analysis: Analysis) -> str:
    is_integer = analysis.id.isascii() and analysis.id.isdigit()
    name = analysis.id if is_integer else quote(analysis.id)
    parts = [f"% {format_header(analysis)}\nccg({name}"]
    indent = ",\n "
    pending: list[Derivation | None] = [analysis.derivation]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
            indent = indent[:-1]
        elif node.children:
            rule = node.built_by
            parts.append(f"{indent}{rule.label}({_term(node.category)}")
            if rule.combinator in (Combinator.TYPE_CHANGING, Combinator.COORDINATION):
                parts.append(f", {_term(node.children[-1].category)}")
            indent += " "
            pending.append(None)
            pending += node.children[::-1]
        else:
            word = quote(node.word)
            parts.append(f"{indent}t({_term(node.category)}, {word}, {word}, '_', 'O', 'O')")
    return "".join(parts) + ").\n\n"
